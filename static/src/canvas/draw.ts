import { type NodeHandle, Position, type Rect } from "@xyflow/react";
import type { FlowNode, Point, Port, Problem, Wire } from "../api/types";
import {
  CARD_WIDTH,
  COLUMN_WIDTH,
  cardRect,
  grown,
  HEAD_HEIGHT,
  noteRect,
  overlaps,
  portOffset,
  portRows,
  union,
} from "./geometry";
import { ERROR_PORT, loopsAround, portOf, portsOf, titleOf, wireId, wiresBySource } from "./graph";
import type { BodyNode, CanvasNode, CardData, CardNode, NoteNode, Scene, WireEdge } from "./scene";

const BODY_PADDING = 20;
const WAY_BACK_GAP = 20;

function box({ x, y, width, height }: Rect) {
  return { position: { x, y }, width, height, measured: { width, height } };
}

function handles(ports: Port[]): NodeHandle[] {
  const at = ([x, y]: Point) => ({ x: x - 1, y: y - 1, width: 2, height: 2 });
  return [
    { type: "target", position: Position.Left, ...at([0, HEAD_HEIGHT / 2]) },
    ...ports.map<NodeHandle>(({ name }) => ({
      id: name,
      type: "source",
      position: name === ERROR_PORT ? Position.Bottom : Position.Right,
      ...at(portOffset(ports, name)),
    })),
  ];
}

/** Nodes and ports are named by people, and "constructor" is as good a name as any. */
function own<Value>(record: Record<string, Value> | undefined, name: string): Value | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

function runState(nodeId: string, { progress, ending }: Scene) {
  const sent = own(progress?.sent, nodeId);
  const ended = ending?.nodeId === nodeId ? ending : undefined;
  const messageCount = Object.values(sent ?? {}).reduce((sum, count) => sum + count, 0);
  let state: CardData["state"] = ending ? "skipped" : "none";
  if (messageCount || ended) state = "done";
  if (sent?.[ERROR_PORT]) state = "failed";
  if (!ending && progress?.active.includes(nodeId)) state = "active";
  return { state, messageCount, ended, passes: own(progress?.loops, nodeId) };
}

function drawCard(node: FlowNode, wires: Wire[], problems: Problem[], scene: Scene): CardNode {
  const ports = portsOf(node, wires, scene);
  const kind = scene.kinds.get(node.type);
  const title = titleOf(node, scene.kinds);
  const summary = scene.cards[node.nodeId]?.summary ?? "";
  const declares =
    kind?.shape === "ending"
      ? scene.endings?.find((ending) => ending.declared && ending.nodeId === node.nodeId)?.status
      : undefined;
  return {
    id: node.nodeId,
    type: "card",
    ...box(cardRect(node, ports)),
    handles: handles(ports),
    ariaLabel: summary.startsWith(title) ? summary : `${title}: ${summary}`,
    data: {
      title,
      summary,
      kind,
      ports,
      problems,
      declares,
      wiredPorts: wires.map(portOf),
      pinned: Boolean(node.pin),
      ...runState(node.nodeId, scene),
    },
  };
}

function rectOf({ position, width = 0, height = 0 }: CardNode): Rect {
  return { ...position, width, height };
}

/** The frame around each loop's body. An outer frame leaves room for the frames and ways back inside it. */
function bodyRects(cards: CardNode[], scene: Scene): Map<string, Rect> {
  const bodies = new Map<string, Rect>();
  for (const card of cards)
    loopsAround(card.id, scene.cards).forEach((loop, depth) => {
      const rect = grown(rectOf(card), BODY_PADDING + depth * (BODY_PADDING + WAY_BACK_GAP));
      bodies.set(loop, union(bodies.get(loop) ?? rect, rect));
    });
  return bodies;
}

function drawBody(loop: CardNode, body: Rect | undefined): BodyNode {
  const room = {
    ...rectOf(loop),
    x: loop.position.x + COLUMN_WIDTH,
    width: CARD_WIDTH / 2,
    height: HEAD_HEIGHT,
  };
  return {
    id: `body of ${loop.id}`,
    type: "body",
    ...box(body ?? grown(room, BODY_PADDING)),
    zIndex: -1,
    selectable: false,
    draggable: false,
    focusable: false,
    domAttributes: { "aria-hidden": true },
    data: { label: body ? "Repeats" : "Add what repeats" },
  };
}

/** A way back goes round the whole body, unless a card stands between its source and the body's edge. */
function wayBackCorner(
  source: CardNode,
  port: string,
  loop: CardNode,
  body: Rect | undefined,
  cards: Map<string, CardNode>,
): Point {
  const from = rectOf(source);
  const all = union(body ?? from, grown(rectOf(loop), BODY_PADDING));
  const right = from.x + from.width;
  const passage = {
    x: right,
    y: from.y + portOffset(source.data.ports, port)[1],
    width: all.x + all.width - right,
    height: 1,
  };
  const blocked =
    passage.width > BODY_PADDING && [...cards.values()].some((card) => overlaps(rectOf(card), passage));
  return [(blocked ? right : all.x + all.width) + WAY_BACK_GAP, all.y - WAY_BACK_GAP];
}

function drawWire(
  wire: Wire,
  cards: Map<string, CardNode>,
  bodies: Map<string, Rect>,
  scene: Scene,
): WireEdge[] {
  const [source, target] = [cards.get(wire.source), cards.get(wire.target)];
  if (!source || !target) return [];
  const port = portOf(wire);
  const label = port === "next" ? "" : ` (${source.data.ports.find(({ name }) => name === port)?.label})`;
  const name = `from ${source.data.title}${label} to ${target.data.title}`;
  const both = union(rectOf(source), rectOf(target));
  const returns = source === target || loopsAround(source.id, scene.cards).includes(target.id);
  const data = {
    wire,
    name,
    messageCount: own(own(scene.progress?.sent, wire.source), port) ?? 0,
    over: returns ? wayBackCorner(source, port, target, bodies.get(target.id), cards) : undefined,
    underY: both.y + both.height + 2 * WAY_BACK_GAP,
    passesPlus: portRows(source.data.ports).some(({ name }) => !source.data.wiredPorts.includes(name)),
  };
  const ends = { source: wire.source, sourceHandle: port, target: wire.target };
  return [{ id: wireId(wire), type: "wire", ...ends, ariaLabel: `Wire ${name}`, data }];
}

export function draw(scene: Scene): { nodes: CanvasNode[]; edges: WireEdge[] } {
  const { file } = scene;
  const wires = wiresBySource(file);
  const problems = Map.groupBy(scene.problems ?? [], (problem) => problem.nodeId);
  const cards = file.nodes.map((node) =>
    drawCard(node, wires.get(node.nodeId) ?? [], problems.get(node.nodeId) ?? [], scene),
  );
  const cardsById = new Map(cards.map((card) => [card.id, card]));
  const bodies = bodyRects(cards, scene);
  const frames = cards
    .filter(({ data }) => data.kind?.shape === "loop")
    .map((loop) => drawBody(loop, bodies.get(loop.id)));
  const notes = (file.notes ?? []).map<NoteNode>((note) => ({
    id: note.noteId,
    type: "note",
    ...box(noteRect(note)),
    zIndex: -1,
    ariaLabel: `Note: ${note.text}`,
    data: { note },
  }));
  const distinct = new Map(file.edges.map((wire) => [wireId(wire), wire]));
  const edges = [...distinct.values()].flatMap((wire) => drawWire(wire, cardsById, bodies, scene));
  return { nodes: [...frames, ...notes, ...cards], edges };
}
