import { type EdgeProps, getBezierPath, Position } from "@xyflow/react";
import type { Point } from "../api/types";
import { CARD_WIDTH, COLUMN_WIDTH, HEAD_HEIGHT } from "./geometry";
import type { WireData, WireEdge } from "./scene";

const CORNER = 14;
const CLEARANCE = 36;

function throughCorners(points: Point[]): string {
  const toward = ([x, y]: Point, [toX, toY]: Point) => {
    const share = Math.min(0.5, CORNER / (Math.hypot(toX - x, toY - y) || 1));
    return `${x + (toX - x) * share} ${y + (toY - y) * share}`;
  };
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? "L" : "M"}${point.join(" ")}`;
      return `L${toward(point, before)}Q${point.join(" ")} ${toward(point, after)}`;
    })
    .join("");
}

/** A wire's path, the point for its buttons, and an arrowhead where it does not simply run rightwards. */
export function wirePath(
  ends: EdgeProps<WireEdge>,
  { over, underY, passesPlus }: WireData,
): { path: string; middle: Point; arrow?: string } {
  const { sourceX, sourceY, targetX, targetY } = ends;
  const drop = ends.sourcePosition === Position.Bottom ? sourceY + CLEARANCE : sourceY;
  const out: Point[] =
    drop === sourceY
      ? [[sourceX, sourceY]]
      : [
          [sourceX, sourceY],
          [sourceX, drop],
        ];
  const turnX = sourceX + CLEARANCE + (drop === sourceY ? 0 : 40);
  if (over) {
    const [overX, overY] = over;
    const [x, y] = [targetX + CLEARANCE, targetY - HEAD_HEIGHT / 2];
    const empty = ends.source === ends.target;
    const farX = empty ? sourceX + COLUMN_WIDTH : overX;
    // With no body yet, the way back passes through the room kept for one, and its plus sits there.
    const through: Point[] = empty
      ? [
          [turnX, drop],
          [turnX, targetY],
          [farX - CARD_WIDTH / 4, targetY],
          [farX - CARD_WIDTH / 4, overY],
        ]
      : [
          [farX, drop],
          [farX, overY],
        ];
    return {
      path: throughCorners([...out, ...through, [x, overY], [x, y]]),
      middle: empty ? [sourceX + COLUMN_WIDTH - 0.75 * CARD_WIDTH, targetY] : [(x + farX) / 2, overY],
      arrow: `M${x - 5} ${y - 8}L${x} ${y - 1}L${x + 5} ${y - 8}`,
    };
  }
  if (targetX < sourceX - CLEARANCE) {
    const backX = targetX - CLEARANCE;
    const y = targetY - sourceY > 1.5 * HEAD_HEIGHT ? targetY - HEAD_HEIGHT + 8 : underY;
    return {
      path: throughCorners([
        ...out,
        [turnX, drop],
        [turnX, y],
        [backX, y],
        [backX, targetY],
        [targetX, targetY],
      ]),
      middle: [(turnX + backX) / 2, y],
      arrow: `M${targetX - 10} ${targetY - 5}L${targetX - 3} ${targetY}L${targetX - 10} ${targetY + 5}`,
    };
  }
  const [path, x, y] = getBezierPath(ends);
  if (!passesPlus || drop !== sourceY || targetX < sourceX) return { path, middle: [x, y] };
  // Three quarters of the way along that curve.
  return { path, middle: [sourceX + 0.703 * (targetX - sourceX), sourceY + 0.844 * (targetY - sourceY)] };
}
