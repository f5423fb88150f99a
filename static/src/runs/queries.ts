import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import { api, withParameters } from "../api/client";
import { queryClient, useCatalog } from "../api/queries";
import type { Page } from "../api/types";
import { titlesOf } from "../canvas/graph";
import { isFailure, isOpen } from "./statuses";
import type { Labels, LoopPasses, Pass, Run, RunFlow, RunRow, Status, Step, StepWithData } from "./types";

// Whatever is under the key "runs" is fetched again when a run that is being followed ends.

const POLL_MS = 2500;
const MOST_STEPS_OF_A_PASS = 500;

export function useRun(runId: string) {
  return useQuery({
    queryKey: ["runs", runId],
    queryFn: () => api.get<Run>(`runs/${runId}/`),
    // Each part of the page asks as it appears, and one answer serves them all.
    staleTime: POLL_MS,
    // The socket tells of a running run, and its input may be large. Only the reason for a wait is asked for.
    refetchInterval: ({ state: { data } }) => (data?.status === "queued" ? POLL_MS : false),
  });
}

/** Asks for an open run again whenever its socket tells of another status, since only the run says what it waits for. */
export function useKeepingUp(run: Run | undefined, liveStatus: Status | null): void {
  const { id, status, endedAt } = run ?? {};
  useEffect(() => {
    if (id && liveStatus && liveStatus !== status && !endedAt)
      void queryClient.invalidateQueries({ queryKey: ["runs", id], exact: true });
  }, [id, status, endedAt, liveStatus]);
}

export function useRunFlow(runId: string) {
  return useQuery({
    queryKey: ["flow of run", runId],
    queryFn: () => api.get<RunFlow>(`runs/${runId}/flow/`),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** Each node's name as its card shows it. */
export function useLabels(runId: string): Labels {
  const nodes = useRunFlow(runId).data?.nodes;
  const { kinds } = useCatalog();
  return useMemo(() => titlesOf(nodes ?? [], kinds), [nodes, kinds]);
}

/** Part of a run's history, kept fresh while the run is open. Null asks for nothing. */
export function useHistory<Reply>(runId: string, path: string | null) {
  const run = useRun(runId);
  const hasEnded = Boolean(run.data?.endedAt);
  const tookMs = useRef(0);
  return useQuery({
    queryKey: ["runs", runId, path, hasEnded],
    async queryFn() {
      const began = performance.now();
      const reply = await api.get<Reply>(`runs/${runId}/${path}`);
      tookMs.current = performance.now() - began;
      return reply;
    },
    enabled: path !== null && !run.isPending,
    staleTime: hasEnded ? "static" : 0,
    placeholderData: path === null ? undefined : keepPreviousData,
    // A long run's history is costly to read, and watching it must not slow it down.
    refetchInterval: () => (run.data && !hasEnded ? POLL_MS + 20 * tookMs.current : false),
    refetchOnWindowFocus: false,
  });
}

export interface StepFilter {
  nodeId?: string;
  failed?: boolean;
  /** Only the step at which the run ended. */
  ending?: boolean;
  within?: Pass | null;
}

export function useSteps(runId: string, filter: StepFilter | null, offset: number, limit: number) {
  const { within, ...rest } = filter ?? {};
  const path = withParameters("steps/", { ...rest, loop: within?.nodeId, pass: within?.pass, offset, limit });
  return useHistory<{ count: number; results: Step[] }>(runId, filter && path);
}

/** The steps of a pass, with those of the loops inside it. Of a very long one, the first. */
export function usePassSteps(runId: string, pass: Pass | null) {
  return useSteps(runId, pass && { within: pass }, 0, MOST_STEPS_OF_A_PASS);
}

/** The last step that failed, and how many did. */
export function useLastFailure(runId: string, filter: StepFilter) {
  const failed = { ...filter, failed: true };
  const first = useSteps(runId, failed, 0, 1);
  const count = first.data?.count ?? 0;
  const last = useSteps(runId, failed, Math.max(0, count - 1), 1);
  const isReady = [first, last].every((query) => !query.isPending && !query.isPlaceholderData);
  return { count, step: last.data?.results[0], isReady };
}

/** Where a failed run went wrong: the step that ended it, or the one in that pass whose error was wired to it. */
export function useFault(runId: string): { step?: Step; isReady: boolean } {
  const status = useRun(runId).data?.status;
  const hasFailed = status !== undefined && isFailure(status);
  const edges = useRunFlow(runId).data?.edges;
  const ending = useSteps(runId, hasFailed ? { ending: true } : null, 0, 1);
  const last = ending.data?.results[0];
  const failure = useLastFailure(runId, { within: last?.passes.at(-1) });
  if (!hasFailed) return { isReady: true };
  if (ending.isPending || !failure.isReady) return { isReady: false };
  const isCause = edges?.some(
    ({ source, sourcePort, target }) =>
      source === failure.step?.nodeId && sourcePort === failure.step.port && target === last?.nodeId,
  );
  return { step: isCause ? failure.step : last, isReady: true };
}

export function useStepData(runId: string, step: number) {
  return useHistory<StepWithData>(runId, `steps/${step}/`);
}

export function useLoops(runId: string) {
  return useHistory<Record<string, LoopPasses>>(runId, "loops/");
}

export function useHasChildren({ id, status }: Run): boolean {
  const { data } = useQuery({
    queryKey: ["runs", id, "first child"],
    queryFn: () => api.get<Page<RunRow>>(`runs/?parent=${id}&limit=1`),
    refetchInterval: ({ state }) => isOpen(status) && !state.data?.results.length && POLL_MS,
  });
  return Boolean(data?.results.length);
}
