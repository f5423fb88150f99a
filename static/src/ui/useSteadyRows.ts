import { useEffect, useState } from "react";
import { create } from "zustand";

/** A pointer that has rested for this long is aiming at nothing. */
const AIMING_MS = 15_000;

// All the lists of a page stand still together, since one that grew would push down those below it.
const usePointer = create(() => ({ isAiming: false, round: 0 }));
let resting: ReturnType<typeof setTimeout>;

function aim(): void {
  clearTimeout(resting);
  resting = setTimeout(letGo, AIMING_MS);
  if (!usePointer.getState().isAiming) usePointer.setState({ isAiming: true });
}

function letGo(): void {
  usePointer.setState({ isAiming: false });
}

/** Shows the newest rows in every list, as after a change that the person made. */
export function catchUp(): void {
  usePointer.setState(({ round }) => ({ isAiming: false, round: round + 1 }));
}

/**
 * The rows of a live list, of which none comes, goes or moves while the pointer is on a list, so that a click hits
 * what it was aimed at. Each row's content stays fresh. Another `view` starts anew. Spread `steady` on the list.
 */
export function useSteadyRows<Row extends { id: unknown }>(
  live: Row[] | undefined,
  view: string,
  isHeld = false,
) {
  const { isAiming, round } = usePointer();
  const [held, setHeld] = useState<{ key: string; rows: Row[] } | null>(null);
  useEffect(() => letGo, []);

  const key = live && (isAiming || isHeld) ? `${round} ${view}` : undefined;
  if (key !== held?.key) setHeld(key && live ? { key, rows: live } : null);
  const newest = new Map(live?.map((row) => [row.id, row]));
  const rows = held && held.key === key ? held.rows.map((row) => newest.get(row.id) ?? row) : live;
  const isBehind = rows?.length !== live?.length || rows?.some((row, at) => row.id !== live?.[at]?.id);
  const why = isHeld ? "rows are selected" : "you point at it";
  const steady = {
    onPointerMove: aim,
    onPointerLeave: letGo,
    "data-behind": isBehind ? `The list has changed. It waits while ${why}.` : undefined,
  };
  return { rows, steady };
}
