import { useWindowEvent } from "@mantine/hooks";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import type { Json } from "../api/json";
import { pastedCells } from "../data/grid";
import { toTyped } from "../data/values";
import type { Step } from "./CellInput";
import { type Line, layOut, type Place } from "./lines";
import { pastedRows } from "./pasting";
import type { Column, Row, Table } from "./queries";
import { type Target, type Unsaved, useChanges } from "./useChanges";
import { useRows } from "./useRows";

export const ROW_PIXELS = 34;
const FAR = 1e9;
const STEPS: Record<string, Step> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-15, 0],
  PageDown: [15, 0],
  Home: [0, -FAR],
  End: [0, FAR],
};
const WITH_CONTROL: Record<string, Step> = { Home: [-FAR, -FAR], End: [FAR, -FAR] };

const within = (number: number, length: number) => Math.max(0, Math.min(number, length - 1));

/** How a grid behaves: its cursor, the rows in sight, and what the keys and the clipboard do. */
export function useGrid(table: Table, search: string) {
  const { columns, canEdit } = table;
  const gridId = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState<Place>({ position: 0 });
  const [columnId, setColumnId] = useState<number>();
  const [typing, setTyping] = useState<(Target & { first: string }) | null>(null);
  const [chosen, setChosen] = useState<Row[]>([]);
  const [lineCount, setLineCount] = useState(0);
  const [moves, setMoves] = useState(0);
  const changes = useChanges(table.id, search);
  useWindowEvent("beforeunload", (event) => (changes.isSaving || typing) && event.preventDefault());

  const virtual = useVirtualizer({
    count: lineCount,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PIXELS,
    overscan: 8,
    paddingStart: ROW_PIXELS,
    scrollPaddingStart: ROW_PIXELS,
  });
  const inSight = virtual.getVirtualItems().map(({ index }) => index);
  const rows = useRows(table, search, [...inSight, place.position]);
  const { length, lineAt, position, held } = layOut({
    count: rows.count ?? 0,
    loaded: new Map(rows.loaded.map(([at, row]) => [at, changes.lineOf(row)])),
    begun: changes.unsaved.flatMap(({ line }) => changes.recall(line) ?? []),
    blank: canEdit && !search && rows.count !== undefined ? changes.blank : undefined,
    cursor: { position: place.position, line: place.line && changes.recall(place.line) },
  });
  const line = lineAt(position);
  if (length !== lineCount) setLineCount(length);
  if (moves && (position !== place.position || line?.key !== place.line?.key)) setPlace({ position, line });
  const left = Math.max(
    0,
    columns.findIndex(({ id }) => id === columnId),
  );
  const cursor = { position, column: columns[left] as Column };
  // The cursor's line is always drawn, or scrolling away would drop what is being typed in it.
  const drawn = [...new Set([...inSight, position])].filter((at) => at < length).sort((a, b) => a - b);
  const loaded = new Map(rows.loaded.map(([, row]) => [row.id, row]));

  const cellId = (at: number, column: Column) => `${gridId}-${at}-${column.id}`;
  const cursorId = cellId(position, cursor.column);
  useEffect(() => {
    if (moves && scroller.current?.contains(document.activeElement))
      document.getElementById(cursorId)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [cursorId, moves]);

  function moveTo(at: number, column: number, to = lineAt(within(at, length))) {
    setPlace({ position: within(at, length), line: to });
    setColumnId(columns[within(column, columns.length)]?.id);
    setMoves((count) => count + 1);
  }

  function valueIn(line: Line | undefined, columnId: number): Json {
    const unsaved = changes.unsaved.findLast(
      (each) => each.line.key === line?.key && each.columnId === columnId,
    );
    return unsaved ? unsaved.value : (line?.row?.cells[columnId] ?? null);
  }

  function edit(at: number, column: Column, first?: string, line = lineAt(at)) {
    if (!canEdit || !line) return;
    const target = { line, columnId: column.id, was: valueIn(line, column.id) };
    moveTo(at, columns.indexOf(column), line);
    if (column.type === "boolean") changes.set(target, target.was !== true);
    else setTyping({ ...target, first: first ?? toTyped(target.was) });
  }

  function finish(target: Target, text: string | null, step: Step | null) {
    const isChanged = text !== null && text !== toTyped(target.was);
    if (isChanged) changes.set(target, text);
    setTyping(null);
    if (!step) return;
    scroller.current?.focus({ preventScroll: true });
    const wraps = left + step[1] >= columns.length;
    const down = wraps ? 1 : step[0];
    const column = wraps ? 0 : left + step[1];
    // From a new row it goes on to another, past whatever a flow has added meanwhile.
    const blank = {
      key: changes.blank.key - (isChanged && target.line.key === changes.blank.key ? 1 : 0),
      row: undefined,
    };
    if (down && target.line.key === blank.key + 1 && target.line.key < 0) moveTo(length, column, blank);
    else moveTo(position + down, column);
  }

  function typeAgain({ line, columnId, value }: Unsaved) {
    const column = columns.find(({ id }) => id === columnId);
    const row = line.row && loaded.get(line.row.id);
    if (column) edit(position, column, toTyped(value), row ? changes.lineOf(row) : changes.recall(line));
  }

  function choose(row: Row) {
    const others = chosen.filter(({ id }) => id !== row.id);
    setChosen(others.length < chosen.length ? others : [...others, row]);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    const { key, shiftKey } = event;
    const { column } = cursor;
    const control = (event.ctrlKey || event.metaKey) && !event.altKey;
    const wraps = key === "Tab" && (shiftKey ? left > 0 : left < columns.length - 1);
    const step = wraps ? [0, shiftKey ? -1 : 1] : (control ? WITH_CONTROL : STEPS)[key];
    if (step) {
      const [down = 0, right = 0] = step;
      moveTo(position + down, left + right);
    } else if (control && !shiftKey && key.toLowerCase() === "z") changes.undo();
    else if (control) return;
    else if (key === " " && shiftKey && line?.row && canEdit) choose(line.row);
    else if (key === "Enter" || key === "F2" || key === " ") edit(position, column);
    else if (key === "Delete" || key === "Backspace") {
      const was = valueIn(line, column.id);
      if (canEdit && line && was !== null) changes.set({ line, columnId: column.id, was }, null);
      moveTo(position, left);
    } else if ([...key].length === 1 && column.type !== "boolean") edit(position, column, key);
    else return;
    event.preventDefault();
  }

  // A browser aims these at the text selection, which need not be inside the element that has the focus.
  const isOurs = () => document.activeElement === scroller.current;
  useWindowEvent("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain");
    if (!isOurs() || !canEdit || !text || (length > 0 && !line)) return;
    event.preventDefault();
    const read = () => pastedRows(pastedCells(text), columns, columns.indexOf(cursor.column));
    const shown: Line[] = [];
    for (let next = line; next; next = lineAt(position + shown.length)) shown.push(next);
    changes.paste(read, shown);
  });
  useWindowEvent("copy", (event) => {
    if (!isOurs()) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", toTyped(valueIn(line, cursor.column.id)));
  });

  function onCellClick(at: number, column: Column, isOnContent: boolean) {
    moveTo(at, columns.indexOf(column));
    const isCursor = at === position && column === cursor.column;
    if (
      !typing &&
      (column.type === "boolean" ? isOnContent : isCursor || lineAt(at)?.key === changes.blank.key)
    )
      edit(at, column);
  }

  function addRow() {
    moveTo(length - 1, 0);
    scroller.current?.focus();
    if (columns[0] && columns[0].type !== "boolean") edit(length - 1, columns[0]);
  }

  return {
    scroller,
    rows,
    changes,
    lines: drawn.map((at) => ({ position: at, line: lineAt(at) })),
    lineCount: length,
    held,
    heightPx: (length + 1) * ROW_PIXELS,
    cursor,
    typing,
    chosen: chosen.map((row) => loaded.get(row.id) ?? row),
    cellId,
    valueIn,
    onKeyDown,
    onCellClick,
    finish,
    typeAgain,
    addRow,
    choose,
    unchoose: () => setChosen([]),
  };
}
