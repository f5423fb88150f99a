import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, withParameters } from "../api/client";
import type { EndStatus } from "../api/types";
import { ownTimeZone } from "../data/timeZone";
import type { EndedBy, RunFlow } from "../runs/types";
import { type Filters, HOUR_MS, runsAddress } from "../runs/view";

const POLL_MS = 5000;

export const WEEK = { value: "7d", label: "7 days", spanHours: 6, spans: 28 };
export const PERIODS = [
  { value: "24h", label: "24 hours", spanHours: 1, spans: 24 },
  WEEK,
  { value: "30d", label: "30 days", spanHours: 24, spans: 30 },
  { value: "1y", label: "Year", spanHours: 7 * 24, spans: 52 },
];
export type Period = typeof WEEK;

export interface Span {
  since: string;
  until: string;
  runs: number;
  open: number;
  failures: number;
  meanMilliseconds: number | null;
}

export interface CountedEnding {
  status: EndStatus;
  nodeId: string | null;
  code: string | null;
  runs: number;
  /** Of the latest such run. */
  message: string;
  endedBy: EndedBy | null;
}

export interface Overview {
  name: string;
  workspace: number;
  /** Null until the flow is published. */
  file: RunFlow | null;
  total: Span;
  spans: Span[];
  endings: CountedEnding[];
}

type Spans = Pick<Period, "spanHours" | "spans">;

/** The spans are counted back from the reader's midnight on the reader's clock, and the last one holds the present. */
function spansOf({ spanHours, spans }: Spans): Spans & { since: string } {
  const since = new Date();
  if (spanHours === 1) {
    const pastTheHourMs = (since.getMinutes() * 60 + since.getSeconds()) * 1000 + since.getMilliseconds();
    return {
      since: new Date(+since - pastTheHourMs - (spans - 1) * HOUR_MS).toISOString(),
      spanHours,
      spans,
    };
  }
  const lastHour = 24 - Math.floor((23 - since.getHours()) / spanHours) * spanHours;
  since.setHours(lastHour - spans * spanHours, 0, 0, 0);
  // Where clocks go forward at midnight, that day has none to count from.
  if (since.getHours() % spanHours) return spansOf({ spanHours, spans: spans + 1 });
  return { since: since.toISOString(), spanHours, spans };
}

export function useOverview(flowId: string, period: Period) {
  return useQuery({
    queryKey: ["overview", flowId, period.value],
    queryFn: () =>
      api.get<Overview>(
        withParameters(`flows/${flowId}/overview/`, { ...spansOf(period), timeZone: ownTimeZone() }),
      ),
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS,
  });
}

/** The list of exactly the runs that a number counts. */
export function runsIn(flow: string, { since, until }: Span, filters: Filters = {}): string {
  return runsAddress({ flow, test: "false", since, until, ...filters });
}

/** A code means little to a reader, so it is named only where it tells two endings apart. */
export function runsEndedAs(flow: string, { total, endings }: Overview, ending: CountedEnding): string {
  const { status, nodeId, code } = ending;
  const alike = endings.filter((other) => other.status === status && other.nodeId === nodeId);
  const place = nodeId === null ? { atNode: "false" } : { ending: nodeId };
  return runsIn(flow, total, { status, ...place, ...(alike.length > 1 && { code: code ?? "none" }) });
}
