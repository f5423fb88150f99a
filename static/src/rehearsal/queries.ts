import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import type { EndStatus, Json, Progress } from "../api/types";
import type { SettingChange } from "../changes/queries";
import type { Excerpt } from "../runs/types";

export type VerdictKind = "same" | "changed" | "reworded" | "unrecorded" | "skipped";

export interface RehearsedRun {
  id: string;
  createdAt: string;
  message: string;
  about: Excerpt[];
}

export interface CallDifference {
  kind: "changed" | "new" | "dropped";
  nodeId: string;
  label: string;
  summary: string;
  fields: SettingChange[];
}

export interface CheckedTest {
  id: number;
  name: string;
  passes: boolean;
  sentence: string;
  canAccept: boolean;
}

export interface Rehearsal {
  revision?: number;
  tests: CheckedTest[];
  groups: { kind: VerdictKind; sentence: string; runs: RehearsedRun[] }[];
  calls: { sentence: string; example: CallDifference; runs: RehearsedRun[] }[];
}

export interface RehearsedEnding {
  status: EndStatus;
  nodeId: string | null;
  message: string;
  output: Json;
}

export interface Detail {
  kind: VerdictKind;
  sentence: string;
  before: RehearsedEnding | null;
  after: RehearsedEnding | null;
  sent: Progress["sent"];
  calls: CallDifference[];
  callCount: number;
}

export interface KeptTest {
  id: number;
  runId: string;
  name: string;
  status: EndStatus;
  message: string;
  keptAt: string;
}

/** A past run or a test. */
export type Subject = { runId: string } | { testId: number };

// A rehearsal is hard work for the server, and holds only for the draft as it was.
const ONCE = { gcTime: 0, staleTime: Number.POSITIVE_INFINITY, retry: false };

export function useRehearsal(flowId: string, { enabled = true } = {}) {
  return useQuery({
    ...ONCE,
    enabled,
    queryKey: ["rehearsal", flowId],
    queryFn: ({ signal }) => api.post<Rehearsal>(`flows/${flowId}/rehearsal/`, {}, { signal }),
  });
}

export function useDetail(flowId: string, subject: Subject) {
  const path = "runId" in subject ? `runs/${subject.runId}` : `tests/${subject.testId}`;
  return useQuery({
    ...ONCE,
    queryKey: ["rehearsed", flowId, path],
    queryFn: ({ signal }) => api.post<Detail>(`flows/${flowId}/rehearsal/${path}/`, {}, { signal }),
  });
}

export function useTests(flowId: string) {
  return useQuery({
    queryKey: ["tests", flowId],
    queryFn: () => api.get<KeptTest[]>(`flows/${flowId}/tests/`),
  });
}

export function refreshTests(flowId: string): Promise<void> {
  queryClient.invalidateQueries({ queryKey: ["rehearsal", flowId] });
  return queryClient.invalidateQueries({ queryKey: ["tests", flowId] });
}
