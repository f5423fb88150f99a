import { QueryClient, queryOptions, useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { ApiError, api } from "./client";
import { operationQuery } from "./operations";
import type { Catalog, FlowRow, Kind, Page } from "./types";

const MOST_RETRIES = 2;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The server is often on this very machine, so the browser's idea of being offline says nothing.
      networkMode: "always",
      retry: (count, error) => count < MOST_RETRIES && error instanceof ApiError && error.mayPass,
    },
    mutations: { networkMode: "always" },
  },
});

const ASK_AGAIN_MS = 10_000;
const askedAt = new Map<string, number>();

/** The operations of services, whose types have a dot, are not listed. Asking for one fetches it, and draws again. */
class Kinds extends Map<string, Kind> {
  override get(type: string): Kind | undefined {
    if (!type.includes(".")) return super.get(type);
    const found = queryClient.getQueryData(operationQuery(type).queryKey);
    if (!found && Date.now() > (askedAt.get(type) ?? 0) + ASK_AGAIN_MS) {
      askedAt.set(type, Date.now());
      queryClient.fetchQuery(operationQuery(type)).then(announceKinds, () => {});
    }
    return found;
  }
}

function announceKinds(): void {
  queryClient.setQueryData(
    catalogQuery.queryKey,
    (catalog) => catalog && { ...catalog, kinds: new Kinds(catalog.kinds) },
  );
}

type IndexedCatalog = Catalog & { kinds: Map<string, Kind> };

export const catalogQuery = queryOptions({
  queryKey: ["catalog"],
  staleTime: Number.POSITIVE_INFINITY,
  queryFn: async (): Promise<IndexedCatalog> => {
    const catalog = await api.get<Catalog>("catalog/");
    return { ...catalog, kinds: new Kinds(catalog.nodes.map((kind) => [kind.type, kind])) };
  },
});

/** Suspends until the catalog has arrived. `kinds` finds a kind of node by its type. */
export function useCatalog(): IndexedCatalog {
  return useSuspenseQuery(catalogQuery).data;
}

async function everyFlow(): Promise<FlowRow[]> {
  const rows: FlowRow[] = [];
  for (let path: string | null = "flows/"; path; ) {
    const page: Page<FlowRow> = await api.get(path);
    rows.push(...page.results);
    path = page.next;
  }
  return rows;
}

export function useFlows() {
  return useQuery({ queryKey: ["flows"], queryFn: everyFlow });
}
