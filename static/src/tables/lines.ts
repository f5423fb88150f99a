import type { Row } from "./queries";

/** A line of the grid. Its key stays when rows come and go above it. That of a row begun here is below 0. */
export interface Line {
  key: number;
  /** Undefined until a new row has been saved. */
  row: Row | undefined;
}

/** The cursor's line, and where it last stood. */
export interface Place {
  position: number;
  line?: Line;
}

interface Sources {
  /** How many rows the server lists. */
  count: number;
  /** Those that are loaded, by their position in that list. */
  loaded: Map<number, Line>;
  /** New rows that are being saved. */
  begun: Line[];
  blank: Line | undefined;
  cursor: Place;
}

/**
 * Lays the lines out: the listed rows, then the new ones, then the blank line. The cursor's row stays in its place
 * even when the list no longer has it, so that what is typed next never lands in another row.
 */
export function layOut({ count, loaded, begun, blank, cursor }: Sources) {
  const listedAt = new Map([...loaded].map(([position, { key }]) => [key, position]));
  const unlisted = cursor.line && !listedAt.has(cursor.line.key) ? cursor.line : undefined;
  const held = unlisted && unlisted.key > 0 ? unlisted : undefined;
  const heldAt = held ? Math.min(cursor.position, count) : Infinity;
  const last = new Map(
    [...begun, unlisted, blank].flatMap((line) =>
      line && line.key < 0 && !listedAt.has(line.key) ? [[line.key, line] as const] : [],
    ),
  );
  const ending = [...last.values()].sort((a, b) => b.key - a.key);
  const endsAt = count + (held ? 1 : 0);

  /** Undefined while it is loading. Two pages that were read at different times can both have one row. */
  function lineAt(position: number): Line | undefined {
    if (position === heldAt) return held;
    if (position >= endsAt) return ending[position - endsAt];
    const listed = position > heldAt ? position - 1 : position;
    const line = loaded.get(listed);
    return line && listedAt.get(line.key) === listed ? line : undefined;
  }

  function positionOf({ key }: Line): number {
    if (key === held?.key) return heldAt;
    return listedAt.get(key) ?? endsAt + ending.findIndex((line) => line.key === key);
  }

  const length = endsAt + ending.length;
  const position = cursor.line ? positionOf(cursor.line) : Math.max(0, Math.min(cursor.position, length - 1));
  return { length, lineAt, position, held };
}
