import { Alert, Button } from "@mantine/core";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Page } from "../api/types";
import { Awaited } from "./States";

const POLL_MS = 3000;

/** A list that the API gives page by page. It keeps itself fresh until the reader asks for more. */
export function usePages<Row>(key: string, path: string) {
  const query = useInfiniteQuery({
    queryKey: [key, "list", path],
    initialPageParam: path,
    queryFn: ({ pageParam }) => api.get<Page<Row>>(pageParam),
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.data?.pages.length === 1 && POLL_MS,
  });
  const more = query.hasNextPage && (
    <Button variant="default" display="block" mx="auto" my="md" onClick={() => query.fetchNextPage()}>
      Show more
    </Button>
  );
  const rows = query.data?.pages.flatMap((page) => page.results);
  // Goes above the rows: why there are none yet, or why those shown may be old.
  const notice = rows ? (
    query.error && <Alert color="yellow">This list may be out of date. {query.error.message}</Alert>
  ) : (
    <Awaited what={key} error={query.error} onRetry={query.refetch} />
  );
  // Changes when the reader has asked for other rows, and not when the list has only been refreshed.
  const view = `${path} ${query.isPlaceholderData} ${query.data?.pages.length}`;
  return { rows, view, notice, more, refetch: query.refetch };
}
