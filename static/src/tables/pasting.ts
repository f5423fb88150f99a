import type { JsonObject } from "../api/json";
import type { Grid } from "../data/grid";
import { counted } from "../data/values";
import type { Column } from "./queries";

/** The column that each cell of a first line names, or undefined if that line is a row like the others. */
function headingsIn([first = [], ...rest]: Grid, columns: Column[]): Column[] | undefined {
  const headings = first.slice(0, first.findLastIndex((text) => text.trim()) + 1).map((text) => text.trim());
  const named = headings.map((heading) =>
    columns.find(({ name }) => name.toLowerCase() === heading.toLowerCase()),
  );
  if (rest.length === 0 || !named.some(Boolean)) return undefined;
  return named.map((column, at) => {
    if (column && named.indexOf(column) === at) return column;
    const fault = column ? `“${column.name}” is there twice` : `there is no column “${headings[at]}”`;
    throw new Error(
      `The first line names columns, but ${fault}, so nothing was pasted. Mend that name, or paste without that line.`,
    );
  });
}

/** Pasted lines as cells, from the column `left` on. A first line of the columns' own names says where each goes. */
export function pastedRows(block: Grid, columns: Column[], left: number): JsonObject[] {
  const named = headingsIn(block, columns);
  const targets = named ?? columns.slice(left);
  return block.slice(named ? 1 : 0).map((texts) => {
    if (texts.slice(targets.length).some(Boolean)) {
      const room = counted(targets.length, "column");
      throw new Error(
        `You pasted ${texts.length} columns, and there is room for ${room}. Add columns first.`,
      );
    }
    return Object.fromEntries(texts.slice(0, targets.length).map((text, at) => [targets[at]?.id, text]));
  });
}
