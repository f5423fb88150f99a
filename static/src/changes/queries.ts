import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Cards, FlowFile, Wire } from "../api/types";

export const DRAFT = "draft";

export interface Version {
  /** Its number, or a name for a draft that was set aside. */
  key: string;
  number: number | null;
  note: string;
  author: string | null;
  createdAt: string;
}

export interface SettingChange {
  label: string;
  before: string | null;
  after: string | null;
}

export interface Change {
  kind: "added" | "removed" | "changed";
  title: string;
  nodeId: string | null;
  wire: Wire | null;
  settings: SettingChange[];
  by: string[];
}

export interface Comparison {
  before: string;
  after: string;
  revision: number;
  rollBackTo: string | null;
  changes: Change[];
  /** Has the nodes and wires of both. */
  file: FlowFile;
  cards: Cards;
}

export function nameOf(key: string): string {
  return key === DRAFT ? "the draft" : /^\d+$/.test(key) ? `version ${key}` : "an earlier draft";
}

export function titleOf(key: string): string {
  return nameOf(key)
    .replace(/^(the|an) /, "")
    .replace(/^./, (first) => first.toUpperCase());
}

/** Never from the cache, since people publish on the strength of it. */
export function useComparison(flowId: string, key: string, against: string | null = null) {
  const query = against ? `?${new URLSearchParams({ against })}` : "";
  return useQuery({
    queryKey: ["versions", flowId, key, against],
    queryFn: () =>
      api.get<Comparison>(`flows/${flowId}/versions/${encodeURIComponent(key)}/changes/${query}`),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
}
