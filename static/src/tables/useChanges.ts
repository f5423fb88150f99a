import { useEffect, useRef, useState } from "react";
import type { Json, JsonObject } from "../api/json";
import { toTyped } from "../data/values";
import { toastError } from "../ui/toast";
import type { Line } from "./lines";
import { type Changes, changeRows, fetchRows, type Row, refreshRows } from "./queries";

/** A cell as the person found it. */
export interface Target {
  line: Line;
  columnId: number;
  was: Json;
}

export interface Unsaved extends Target {
  value: Json;
}

export interface Refusal {
  message: string;
  /** What was typed, so that it is not lost. */
  unsaved?: Unsaved;
}

function only(cells: JsonObject, like: JsonObject): JsonObject {
  return Object.fromEntries(Object.keys(like).map((slot) => [slot, cells[slot] ?? null]));
}

function inverse({ edit = [] }: Changes, saved: Row[]): Changes {
  const added = new Map(saved.map((row) => [row.id, row]));
  const undone = edit.map(({ id, cells, was }) => ({
    id,
    cells: only(was, cells),
    was: only(added.get(id)?.cells ?? {}, cells),
  }));
  for (const { id } of edit) added.delete(id);
  return { edit: undone, remove: [...added.values()] };
}

/** Saves a grid's changes in the order in which they were made, without making anyone wait for the last. */
export function useChanges(tableId: string, search: string) {
  const [unsaved, setUnsaved] = useState<Unsaved[]>([]);
  const [refusals, setRefusals] = useState<Refusal[]>([]);
  const [undos, setUndos] = useState<Changes[]>([]);
  const [busy, setBusy] = useState(0);
  const last = useRef(Promise.resolve());
  // Typing runs ahead of the server: the next cell of a new row is often filled before that row has its id.
  const [blankKey, setBlankKey] = useState(-1);
  const keyOfRow = useRef(new Map<number, number>()).current;
  /** By the key of its line, each row as it was last saved from here, or null if it was deleted from here. */
  const saved = useRef(new Map<number, Row | null>()).current;
  const keyOf = (row: Row) => keyOfRow.get(row.id) ?? row.id;

  const isShown = useRef(true);
  useEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );

  function refuse({ message }: Error, typed?: Unsaved) {
    if (isShown.current) setRefusals((others) => [...others, { message, unsaved: typed }]);
    else toastError(new Error(typed ? `${message} You typed “${toTyped(typed.value)}”.` : message));
  }

  function inTurn(work: () => Promise<unknown>, typed?: Unsaved) {
    setBusy((count) => count + 1);
    last.current = last.current
      .then(work)
      .catch((error) => refuse(error, typed))
      .then(() => refreshRows(tableId))
      .then(() => {
        setUnsaved((all) => all.filter((each) => each !== typed));
        setBusy((count) => count - 1);
      });
  }

  async function send(changes: Changes, newKey?: number): Promise<Row[]> {
    const rows = await changeRows(tableId, changes);
    if (newKey && rows[0]) keyOfRow.set(rows[0].id, newKey);
    for (const row of rows) saved.set(keyOf(row), row);
    for (const row of changes.remove ?? []) saved.set(keyOf(row), null);
    return rows;
  }

  async function save(changes: Changes, newKey?: number) {
    const rows = await send({ ...changes, asTyped: true }, newKey);
    setUndos((earlier) => [...earlier, inverse(changes, rows)]);
  }

  function set(target: Target, value: Json) {
    const { line, columnId, was } = target;
    const typed = { ...target, value };
    const cells = { [columnId]: value };
    setUnsaved((others) => [...others, typed]);
    if (line.key === blankKey) setBlankKey(blankKey - 1);
    inTurn(() => {
      const row = line.row ?? saved.get(line.key);
      return row
        ? save({ edit: [{ id: row.id, cells, was: { [columnId]: was } }] })
        : save({ add: [cells] }, line.key);
    }, typed);
  }

  /** Over the lines that were shown from the cursor on, then over the rows after those, and then as new rows. */
  function paste(read: () => JsonObject[], shown: Line[]) {
    inTurn(async () => {
      const pasted = read();
      const rows = shown.slice(0, pasted.length).flatMap(({ key, row }) => row ?? saved.get(key) ?? []);
      const after = shown.at(-1)?.key === blankKey ? undefined : rows.at(-1)?.id;
      const limit = pasted.length - rows.length;
      const further = after && limit ? (await fetchRows(tableId, { search, after, limit })).results : [];
      const edit = [...rows, ...further].map(({ id, cells: was }, at) => {
        const cells = pasted[at] ?? {};
        return { id, cells, was: only(was, cells) };
      });
      return save({ edit, add: pasted.slice(edit.length) });
    });
  }

  function undo() {
    const changes = undos.at(-1);
    if (!changes || busy) return;
    setUndos(undos.slice(0, -1));
    inTurn(() => send(changes));
  }

  return {
    unsaved,
    refusals,
    isSaving: busy > 0,
    canUndo: undos.length > 0,
    blank: { key: blankKey, row: undefined },
    lineOf: (row: Row): Line => ({ key: keyOf(row), row }),
    /** A line that the list does not have, as it is now, unless it was deleted from here. */
    recall: ({ key, row }: Line): Line | undefined =>
      saved.get(key) === null ? undefined : { key, row: saved.get(key) ?? row },
    set,
    paste,
    undo,
    remove: (rows: Row[]) => send({ remove: rows }),
    dismiss: (refusal: Refusal) => setRefusals((all) => all.filter((each) => each !== refusal)),
  };
}

export type GridChanges = ReturnType<typeof useChanges>;
