import { isJsonObject, type Json } from "../api/json";
import { childOf, columnsOf, fromTyped, toTyped } from "./values";

/** Rows of cells as text. */
export type Grid = string[][];

/** It keeps its value until it is typed into, so that the text "12" does not turn into a number. */
interface Cell {
  text: string;
  value: Json;
}

/** The first row holds the columns' names. */
export type Cells = Cell[][];

const holding = (value: Json = null): Cell => ({ text: toTyped(value), value });
const typed = (text: string): Cell => ({ text, value: text === "" ? null : fromTyped(text) });

const MOST_CELLS = 1500;

/** Whether the list is made of records or of single values, and small enough to edit cell by cell. */
export function fitsGrid(value: Json | undefined): boolean {
  if (value === undefined || value === null) return true;
  if (!Array.isArray(value)) return false;
  const isUniform = value.every(isJsonObject) || !value.some(isJsonObject);
  return isUniform && value.length * (columnsOf(value).length || 1) <= MOST_CELLS;
}

export function toCells(value: Json | undefined): Cells {
  if (!Array.isArray(value) || value.length === 0) return [[holding()], [holding()]];
  const names = columnsOf(value);
  if (names.length === 0) return [[holding()], ...value.map((item) => [holding(item)])];
  return [names.map(holding), ...value.map((row) => names.map((name) => holding(childOf(row, name))))];
}

export function fromCells([headings = [], ...rows]: Cells): Json[] {
  const filled = rows.filter((cells) => cells.some(({ text }) => text !== ""));
  if (headings.length === 1 && headings[0]?.text === "") return filled.map(([only]) => only?.value ?? null);
  const names = headings.map(({ text }, column) => text.trim() || `column ${column + 1}`);
  return filled.map((cells) =>
    Object.fromEntries(names.map((name, column) => [name, cells[column]?.value ?? null])),
  );
}

/** Types a block into the cells, which grow to hold it and its top left corner. */
export function withBlock(cells: Cells, top: number, left: number, block: Grid = []): Cells {
  const height = Math.max(cells.length, top + (block.length || 1));
  const width = block.reduce(
    (most, texts) => Math.max(most, left + texts.length),
    Math.max(cells[0]?.length ?? 0, left + 1),
  );
  return Array.from({ length: height }, (_, row) =>
    Array.from({ length: width }, (_, column) => {
      const text = block[row - top]?.[column - left];
      return text === undefined ? (cells[row]?.[column] ?? holding()) : typed(text);
    }),
  );
}

/** Several whole rows pasted at the top are a new list. Anywhere else a block covers its own cells alone. */
export function withPasted(cells: Cells, top: number, left: number, block: Grid): Cells {
  const headings = cells[0] ?? [];
  const [first = []] = block;
  const repeatsHeadings = headings.every(({ text }, column) => text !== "" && text === first[column]?.trim());
  if (block.length < 2 || left > 0 || top > 1) return withBlock(cells, top, left, block);
  if (top === 0 || repeatsHeadings) return withBlock([], 0, 0, block);
  const isWhole = block.some((texts) => texts.length >= headings.length);
  return withBlock(isWhole ? [headings] : cells, top, left, block);
}

/** A name that two columns have, of which a row could keep only one. */
export function repeatedName([headings = []]: Cells): string | undefined {
  const names = headings.map(({ text }) => text.trim());
  return names.find((name, column) => name && names.indexOf(name) < column);
}

/** Spreadsheets copy cells with tabs between them, quoting those that hold a tab or a line break. */
export function pastedCells(text: string): Grid {
  const grid: Grid = [[]];
  for (const [, quoted, plain, end] of text
    .replace(/\r?\n$/, "")
    .matchAll(/(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/g)) {
    grid.at(-1)?.push(quoted?.replaceAll('""', '"') ?? plain ?? "");
    if (end === "") break;
    if (end !== "\t") grid.push([]);
  }
  return grid;
}
