import type { Rect } from "@xyflow/react";
import type { FlowNode, Note, Point, Port } from "../api/types";
import { ERROR_PORT } from "./graph";

// Cards are sized by arithmetic, so nodes out of view need not be rendered at all.
export const CARD_WIDTH = 208;
export const HEAD_HEIGHT = 72;
const PORT_ROW_HEIGHT = 24;
export const COLUMN_WIDTH = CARD_WIDTH + 80;
export const LANE_GAP = 56;
export const GRID = 8;
const FOOT_HEIGHT = 8;
const ERROR_PORT_X = CARD_WIDTH - 40;

/** The ports that get a labelled row. A lone `next` needs no label, and `error` hangs below the card. */
export function portRows(ports: Port[]): Port[] {
  const rows = ports.filter((port) => port.name !== ERROR_PORT);
  return rows.length === 1 && rows[0]?.name === "next" ? [] : rows;
}

export function cardHeight(ports: Port[]): number {
  const rows = portRows(ports).length;
  return HEAD_HEIGHT + (rows && rows * PORT_ROW_HEIGHT + FOOT_HEIGHT);
}

/** Where a port sits, from the card's top left corner. */
export function portOffset(ports: Port[], name: string): Point {
  if (name === ERROR_PORT) return [ERROR_PORT_X, cardHeight(ports)];
  const row = portRows(ports).findIndex((port) => port.name === name);
  return [CARD_WIDTH, row < 0 ? HEAD_HEIGHT / 2 : HEAD_HEIGHT + (row + 0.5) * PORT_ROW_HEIGHT];
}

export function cardRect(node: FlowNode, ports: Port[]): Rect {
  const [x, y] = node.position ?? [0, 0];
  return { x, y, width: CARD_WIDTH, height: cardHeight(ports) };
}

export function noteRect({ position: [x, y] = [0, -144], size: [width, height] = [240, 112] }: Note): Rect {
  return { x, y, width, height };
}

export function union(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y };
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function grown({ x, y, width, height }: Rect, by: number): Rect {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

export function snapped([x, y]: Point): Point {
  return [Math.round(x / GRID) * GRID, Math.round(y / GRID) * GRID];
}
