import { queryOptions, useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import { queryClient } from "../api/queries";

export type Role = "viewer" | "operator" | "editor" | "owner";

export interface Workspace {
  id: number;
  name: string;
  role: Role;
  rights: ("view" | "run" | "edit" | "own")[];
}

export interface Me {
  email: string;
  name: string;
  admin: boolean;
  workspaces: Workspace[];
  needsCurrentPassword: boolean;
  resetsPassword: boolean;
  mayMakeWorkspace: boolean;
  signOn: { name: string; connected: boolean } | null;
}

// Every row of a list may ask for its rights, and each would otherwise fetch them again.
const FRESH_MS = 10_000;

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () => api.get<Me>("me/"),
  staleTime: FRESH_MS,
});

export function useMe() {
  return useQuery(meQuery);
}

export function refreshMe(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["me"] });
}
