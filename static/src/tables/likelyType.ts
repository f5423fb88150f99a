import type { Table } from "./queries";

type ColumnType = Table["columns"][number]["type"];

// 00417 would lose its zeros as a number, and 1.200 may be twelve hundred.
const isNumber = (cell: string) => /^-?(0|[1-9]\d{0,14})(\.\d{1,2})?$/.test(cell);
const isDate = (cell: string) => /^\d{4}-\d\d-\d\d$/.test(cell) && new Date(cell).toJSON()?.startsWith(cell);
const isTruth = (cell: string) => /^(yes|no|true|false)$/i.test(cell);

/** The type of a pasted column: text, unless every filled cell plainly is something else. */
export function likelyType(cells: (string | undefined)[]): ColumnType {
  const filled = cells.map((cell = "") => cell.trim()).filter(Boolean);
  if (filled.length === 0) return "text";
  if (filled.every(isNumber)) return "number";
  if (filled.every(isDate)) return "date";
  return filled.every(isTruth) ? "boolean" : "text";
}
