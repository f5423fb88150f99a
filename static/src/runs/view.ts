import { useMemo } from "react";
import { useSearchParams } from "wouter";
import { withParameters } from "../api/client";

// The list's address has the API's own parameters, and `last` for a time that is counted back from now.

export const HOUR_MS = 3_600_000;

export const RECENT = [
  { value: "1h", label: "Last hour", hours: 1 },
  { value: "24h", label: "Last 24 hours", hours: 24 },
  { value: "7d", label: "Last 7 days", hours: 7 * 24 },
  { value: "30d", label: "Last 30 days", hours: 30 * 24 },
];

const NAMES = [
  "search",
  "flow",
  "status",
  "trigger",
  "version",
  "ending",
  "atNode",
  "code",
  "test",
  "handled",
  "since",
  "until",
  "parent",
  "alert",
  "tries",
] as const;

export type Filters = Partial<Record<(typeof NAMES)[number], string>>;

export function runsAddress(filters: Filters): string {
  return withParameters("/runs/", filters);
}

/** A run and its tries are one row, unless every try is asked for. A run's sub flows are listed as it called them. */
export function withTries<Given extends Filters>(filters: Given): Given {
  return { tries: filters.parent ? "all" : "latest", ...filters };
}

/** What the page's address asks for, as the API takes it. */
export function useRunFilters(): Filters {
  const [parameters] = useSearchParams();
  const hours = RECENT.find(({ value }) => value === parameters.get("last"))?.hours;
  const since = useMemo(() => hours && new Date(Date.now() - hours * HOUR_MS).toISOString(), [hours]);
  const given = NAMES.map((name) => [name, parameters.get(name)]).filter(([, value]) => value);
  return { ...Object.fromEntries(given), ...(since && { since }) };
}
