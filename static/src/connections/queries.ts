import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import type { JsonObject } from "../api/json";
import { queryClient } from "../api/queries";
import type { Field } from "../api/types";
import { useAction } from "../ui/useAction";

export interface ConnectionKind {
  name: string;
  title: string;
  icon: string;
  summary: string;
  /** Where to get what the form asks for, step by step. */
  guide?: string[];
  /** The settings of well-known providers. */
  presets: Record<string, JsonObject>;
  /** Its test is seen by people. */
  testSends: boolean;
  fields: Field[];
}

/** What is known of a new connection before anything is typed. */
export interface Preset {
  kind: string;
  name: string;
  settings: JsonObject;
  /** The settings of the step whose hidden key a mask in `settings` stands for. */
  fromStep?: JsonObject;
}

export interface Connection {
  id: string;
  name: string;
  kind: string;
  workspace: number;
  summary: string;
  settings: JsonObject;
  revision: number;
  updatedAt: string;
  signIn: "needed" | "done" | null;
  canEdit: boolean;
  uses: { flowId: string; name: string; published: boolean }[];
}

export interface Outcome {
  /** Null if the test proves nothing either way. */
  works: boolean | null;
  message: string;
}

const KEY = ["connections"];
const SIGN_IN_POLL_MS = 1500;

/** While `isSigningIn`, it is asked again and again, since that happens in another tab. */
export function useConnections(isSigningIn = false) {
  return useQuery({
    queryKey: KEY,
    queryFn: () => api.get<{ results: Connection[] }>("connections/").then(({ results }) => results),
    refetchInterval: isSigningIn && SIGN_IN_POLL_MS,
    refetchIntervalInBackground: true,
  });
}

export function reloadConnections() {
  return queryClient.invalidateQueries({ queryKey: KEY });
}

export function useConnectionKinds() {
  return useQuery({
    queryKey: ["connection-kinds"],
    queryFn: () => api.get<{ kinds: ConnectionKind[]; returnAddress: string }>("connections/kinds/"),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useTest() {
  return useAction({
    mutationFn: (id: string) => api.post<Outcome>(`connections/${id}/test/`),
    // A test may find that a sign-in was withdrawn.
    onSuccess: () => void reloadConnections(),
  });
}
