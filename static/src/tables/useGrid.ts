import { useWindowEvent } from "@mantine/hooks";
import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import type { Json } from "../api/json";
import { pastedCells } from "../data/grid";
import { toTyped } from "../data/values";
import type { Step } from "./CellInput";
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
  const [[top, left], setCursor] = useState([0, 0]);
  const [typing, setTyping] = useState<(Target & { first: string }) | null>(null);
  const [chosen, setChosen] = useState<Row[]>([]);
  const [count, setCount] = useState(0);
  const changes = useChanges(table.id, search);
  useWindowEvent("beforeunload", (event) => (changes.isSaving || typing) && event.preventDefault());

  const filled = Math.max(count, ...changes.unsaved.map(({ position }) => position + 1));
  const lineCount = Math.max(filled + (canEdit && !search ? 1 : 0), typing ? typing.position + 1 : 0);
  const cursor = {
    position: within(top, lineCount),
    column: columns[within(left, columns.length)] as Column,
  };
  const virtual = useVirtualizer({
    count: lineCount,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PIXELS,
    overscan: 8,
    paddingStart: ROW_PIXELS,
    scrollPaddingStart: ROW_PIXELS,
    // The cursor's line is always drawn, or scrolling away would drop what is being typed in it.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), cursor.position])].sort((a, b) => a - b),
  });
  const lines = virtual.getVirtualItems();
  const rows = useRows(
    table,
    search,
    lines.map(({ index }) => index),
  );
  if (rows.count !== undefined && rows.count !== count) setCount(rows.count);

  const inView = new Map(lines.map(({ index }) => rows.rowAt(index)).map((row) => [row?.id, row]));

  const cellId = (position: number, column: Column) => `${gridId}-${position}-${column.id}`;
  const cursorId = cellId(cursor.position, cursor.column);
  useEffect(() => {
    if (top || left || scroller.current === document.activeElement)
      document.getElementById(cursorId)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [cursorId, top, left]);

  function valueAt(position: number, columnId: number): Json {
    const unsaved = changes.unsaved.findLast(
      (each) => each.position === position && each.columnId === columnId,
    );
    return unsaved ? unsaved.value : (rows.rowAt(position)?.cells[columnId] ?? null);
  }

  function targetAt(position: number, columnId: number): Target | null {
    const row = rows.rowAt(position);
    if (!canEdit || rows.count === undefined || lineCount === 0 || (!row && position < count)) return null;
    if (!row && !changes.isSaving) changes.forgetNewRows();
    return { position, columnId, row, was: valueAt(position, columnId) };
  }

  function edit(position: number, column: Column, first?: string) {
    const target = targetAt(position, column.id);
    if (target && column.type === "boolean") changes.set(target, target.was !== true);
    else if (target) setTyping({ ...target, first: first ?? toTyped(target.was) });
  }

  function finish(target: Target, text: string | null, step: Step | null) {
    const isChanged = text !== null && text !== toTyped(target.was);
    if (isChanged) changes.set(target, text);
    setTyping(null);
    if (!step) return;
    scroller.current?.focus({ preventScroll: true });
    const wraps = left + step[1] >= columns.length;
    const position = within(cursor.position + (wraps ? 1 : step[0]), lineCount + (isChanged ? 1 : 0));
    setCursor([position, wraps ? 0 : within(left + step[1], columns.length)]);
  }

  function typeAgain({ position, columnId, row, value }: Unsaved) {
    const column = columns.findIndex(({ id }) => id === columnId);
    const place =
      row && rows.rowAt(position)?.id !== row.id ? lineCount - 1 : Math.min(position, lineCount - 1);
    setCursor([place, column]);
    if (columns[column]) edit(place, columns[column], toTyped(value));
  }

  function choose(row: Row) {
    const others = chosen.filter(({ id }) => id !== row.id);
    setChosen(others.length < chosen.length ? others : [...others, row]);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    const { key, shiftKey } = event;
    const { position, column } = cursor;
    const control = (event.ctrlKey || event.metaKey) && !event.altKey;
    const wraps = key === "Tab" && (shiftKey ? left > 0 : left < columns.length - 1);
    const step = wraps ? [0, shiftKey ? -1 : 1] : (control ? WITH_CONTROL : STEPS)[key];
    const row = rows.rowAt(position);
    if (step) {
      const [down = 0, right = 0] = step;
      setCursor([within(position + down, lineCount), within(left + right, columns.length)]);
    } else if (control && !shiftKey && key.toLowerCase() === "z") changes.undo();
    else if (control) return;
    else if (key === " " && shiftKey && row && canEdit) choose(row);
    else if (key === "Enter" || key === "F2" || key === " ") edit(position, column);
    else if (key === "Delete" || key === "Backspace") {
      const target = targetAt(position, column.id);
      if (target && target.was !== null) changes.set(target, null);
    } else if ([...key].length === 1 && column.type !== "boolean") edit(position, column, key);
    else return;
    event.preventDefault();
  }

  // A browser aims these at the text selection, which need not be inside the element that has the focus.
  const isOurs = () => document.activeElement === scroller.current;
  useWindowEvent("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain");
    if (!isOurs() || !canEdit || !text) return;
    event.preventDefault();
    const read = () => pastedRows(pastedCells(text), columns, columns.indexOf(cursor.column));
    changes.paste(read, cursor.position < count ? cursor.position : null, rows.rowAt);
  });
  useWindowEvent("copy", (event) => {
    if (!isOurs()) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", toTyped(valueAt(cursor.position, cursor.column.id)));
  });

  function onCellClick(position: number, column: Column, isOnContent: boolean) {
    setCursor([position, columns.indexOf(column)]);
    const isCursor = position === cursor.position && column === cursor.column;
    if (!typing && (column.type === "boolean" ? isOnContent : isCursor || position >= filled))
      edit(position, column);
  }

  function addRow() {
    setCursor([lineCount - 1, 0]);
    scroller.current?.focus();
    if (columns[0] && columns[0].type !== "boolean") edit(lineCount - 1, columns[0]);
  }

  return {
    scroller,
    rows,
    changes,
    lines,
    lineCount,
    filled,
    heightPx: virtual.getTotalSize(),
    cursor,
    typing,
    chosen: chosen.map((row) => inView.get(row.id) ?? row),
    cellId,
    valueAt,
    onKeyDown,
    onCellClick,
    finish,
    typeAgain,
    addRow,
    choose,
    unchoose: () => setChosen([]),
  };
}
