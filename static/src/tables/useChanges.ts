import { useEffect, useRef, useState } from "react";
import type { Json, JsonObject } from "../api/json";
import { toTyped } from "../data/values";
import { toastError } from "../ui/toast";
import { type Changes, changeRows, fetchRows, type Row, refreshRows } from "./queries";

/** A cell as the person found it. `row` is undefined on the blank line at the end. */
export interface Target {
  position: number;
  columnId: number;
  row: Row | undefined;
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
  return {
    edit: edit.map(({ id, cells, was }, at) => ({
      id,
      cells: only(was, cells),
      was: only(saved[at]?.cells ?? {}, cells),
    })),
    remove: saved.slice(edit.length),
  };
}

/** Saves a grid's changes in the order in which they were made, without making anyone wait for the last. */
export function useChanges(tableId: string, search: string) {
  const [unsaved, setUnsaved] = useState<Unsaved[]>([]);
  const [refusals, setRefusals] = useState<Refusal[]>([]);
  const [undos, setUndos] = useState<Changes[]>([]);
  const [busy, setBusy] = useState(0);
  const last = useRef(Promise.resolve());
  // Typing runs ahead of the server: the next cell of a new row is often filled before that row has its id.
  const begun = useRef(new Map<number, Row>());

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

  async function save(changes: Changes): Promise<Row[]> {
    const saved = await changeRows(tableId, changes);
    setUndos((earlier) => [...earlier, inverse(changes, saved)]);
    return saved;
  }

  function set(target: Target, value: Json) {
    const typed = { ...target, value };
    const cells = { [target.columnId]: value };
    setUnsaved((others) => [...others, typed]);
    inTurn(async () => {
      const row = target.row ?? begun.current.get(target.position);
      if (row) return save({ edit: [{ id: row.id, cells, was: { [target.columnId]: target.was } }] });
      for (const added of await save({ add: [cells] })) begun.current.set(target.position, added);
    }, typed);
  }

  /** Over the rows from `position` on, or with null, after the last. `shown` gives the rows that are on screen. */
  function paste(read: () => JsonObject[], position: number | null, shown: (at: number) => Row | undefined) {
    inTurn(async () => {
      const pasted = read();
      if (position === null) return save({ add: pasted });
      const { results } = await fetchRows(tableId, search, position, pasted.length);
      const edit = results.map((stored, at) => {
        const { id, cells: was } = shown(position + at) ?? stored;
        return { id, cells: pasted[at] ?? {}, was: only(was, pasted[at] ?? {}) };
      });
      return save({ edit, add: pasted.slice(edit.length) });
    });
  }

  function undo() {
    const changes = undos.at(-1);
    if (!changes || busy) return;
    setUndos(undos.slice(0, -1));
    inTurn(() => changeRows(tableId, changes));
  }

  return {
    unsaved,
    refusals,
    isSaving: busy > 0,
    canUndo: undos.length > 0,
    set,
    paste,
    undo,
    dismiss: (refusal: Refusal) => setRefusals((all) => all.filter((each) => each !== refusal)),
    /** Call it on turning to the blank line while nothing is being saved: that line is then a new row again. */
    forgetNewRows: () => begun.current.clear(),
  };
}

export type GridChanges = ReturnType<typeof useChanges>;
