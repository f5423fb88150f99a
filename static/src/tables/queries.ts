import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import type { JsonObject } from "../api/json";
import { queryClient } from "../api/queries";

export const COLUMN_TYPES = { text: "Text", number: "Number", boolean: "Yes or no", date: "Date" };

export interface Column {
  id: number;
  name: string;
  type: keyof typeof COLUMN_TYPES;
  /** By which flows may still name it. */
  formerNames: string[];
}

export interface Table {
  id: string;
  workspace: number;
  name: string;
  columns: Column[];
  rowCount: number;
  revision: number;
  updatedAt: string;
  canEdit: boolean;
}

export interface Row {
  id: number;
  /** By the column's id. */
  cells: JsonObject;
}

export interface RowPage {
  count: number;
  results: Row[];
}

export interface Changes {
  edit?: (Row & { was: JsonObject })[];
  add?: JsonObject[];
  remove?: Row[];
  /** A person typed or pasted the cells. */
  asTyped?: boolean;
}

const POLL_MS = 2000;

export function useTables() {
  return useQuery({ queryKey: ["tables"], queryFn: () => api.get<Table[]>("tables/") });
}

export function useTable(id: string) {
  return useQuery({
    queryKey: ["table", id],
    queryFn: ({ signal }) => api.get<Table>(`tables/${id}/`, { signal }),
    refetchInterval: POLL_MS,
  });
}

export function remember(table: Table): void {
  queryClient.cancelQueries({ queryKey: ["table", table.id] });
  queryClient.setQueryData(["table", table.id], table);
}

interface RowQuery {
  search: string;
  limit: number;
  offset?: number;
  /** A row's id. */
  after?: number;
}

export function fetchRows(id: string, wanted: RowQuery, signal?: AbortSignal) {
  const query = new URLSearchParams(Object.entries(wanted).map(([name, value]) => [name, `${value}`]));
  return api.get<RowPage>(`tables/${id}/rows/?${query}`, { signal });
}

/** Gives the edited rows, then the added ones. */
export async function changeRows(id: string, changes: Changes): Promise<Row[]> {
  const { table, rows } = await api.post<{ table: Table; rows: Row[] }>(`tables/${id}/rows/`, changes);
  remember(table);
  return rows;
}

export function refreshRows(id: string): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["table-rows", id] });
}

/** A table's columns, for the settings of a node that has chosen it. */
export function useColumns(tableId: unknown): Column[] {
  return useTables().data?.find(({ id }) => id === tableId)?.columns ?? [];
}

/** The column that a step's setting means, though it may have been renamed since. */
export function columnNamed(columns: Column[], name: string): Column | undefined {
  const isIt = (other: string) => other.toLowerCase() === name.trim().toLowerCase();
  return (
    columns.find((column) => isIt(column.name)) ?? columns.find((column) => column.formerNames.some(isIt))
  );
}

/** The choice that a setting holds, and one for every column but those that are `taken`. */
export function columnChoices(columns: Column[], chosen: string, taken: string[] = [chosen]) {
  const used = taken.map((name) => columnNamed(columns, name));
  const free = columns
    .filter((column) => !used.includes(column))
    .map(({ name }) => ({ value: name, label: name }));
  return chosen ? [{ value: chosen, label: columnNamed(columns, chosen)?.name ?? chosen }, ...free] : free;
}
