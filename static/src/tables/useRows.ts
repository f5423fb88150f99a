import { useDidUpdate } from "@mantine/hooks";
import { useQueries } from "@tanstack/react-query";
import { fetchRows, refreshRows, type Table } from "./queries";

const PAGE_ROWS = 200;

const pagesAround = (position: number) =>
  [Math.max(0, position - 1), position + 1].map((near) => Math.floor(near / PAGE_ROWS));

/** The rows at these positions, fetched a page at a time, and again whenever the table changes. */
export function useRows(table: Table, search: string, positions: number[]) {
  const pages = [...new Set([0, ...positions.flatMap(pagesAround)])];
  const queries = useQueries({
    queries: pages.map((page) => ({
      queryKey: ["table-rows", table.id, search, page],
      queryFn: ({ signal }: { signal: AbortSignal }) =>
        fetchRows(table.id, { search, offset: page * PAGE_ROWS, limit: PAGE_ROWS }, signal),
      gcTime: 30_000,
    })),
  });
  useDidUpdate(() => {
    refreshRows(table.id);
  }, [table.revision]);
  return {
    count: queries[0]?.data?.count,
    error: queries.find((query) => query.error)?.error,
    loaded: queries.flatMap(({ data }, at) =>
      (data?.results ?? []).map((row, offset) => [(pages[at] ?? 0) * PAGE_ROWS + offset, row] as const),
    ),
  };
}
