import type { FlowFile, FlowNode, JsonObject, Kind, Port, Wire } from "../../api/types";
import { CARD_WIDTH, cardHeight, snapped } from "../../canvas/geometry";
import { type Described, ERROR_PORT, type Outlet, portOf, portsOf, wireId } from "../../canvas/graph";
import { toast } from "../../ui/toast";
import { described, edit, type Spot, showNode } from "../store";
import { moved, wired } from "./changes";
import { newNodeId } from "./ids";
import { freePlace, placeAfter, withRoomBefore } from "./placing";

export function outletOf({ after, on }: Spot): Outlet | undefined {
  return on ? { nodeId: on.source, port: portOf(on) } : after;
}

/** The innermost loop that a message leaving by this port is in. */
export function loopAt(flow: Described, outlet: Outlet | undefined): string | undefined {
  const node = flow.file.nodes.find(({ nodeId }) => nodeId === outlet?.nodeId);
  if (!node) return undefined;
  const entersBody = flow.kinds.get(node.type)?.shape === "loop" && outlet?.port === "each";
  return entersBody ? node.nodeId : (flow.cards[node.nodeId]?.loop ?? undefined);
}

/** The port to build on from a node: its first without a wire, or else its first. */
export function nextOutlet(flow: Described, nodeId: string | undefined): Outlet | undefined {
  const node = flow.file.nodes.find((each) => each.nodeId === nodeId);
  if (!node) return undefined;
  const used = flow.file.edges.filter((wire) => wire.source === nodeId).map(portOf);
  const ports = portsOf(node, [], flow).filter(({ name }) => name !== ERROR_PORT);
  const port = ports.find(({ name }) => !used.includes(name)) ?? ports[0];
  return port && { nodeId: node.nodeId, port: port.name };
}

function onwardPort(ports: Port[]): string | undefined {
  return (ports.find(({ name }) => name === "done") ?? ports[0])?.name;
}

/** Leads a wire through a node. The wire keeps its place among its port's wires, which is their order of running. */
export function spliced(file: FlowFile, wire: Wire, nodeId: string, ports: Port[]): FlowFile {
  const edges = file.edges.map((other) =>
    wireId(other) === wireId(wire) ? { ...wire, target: nodeId } : other,
  );
  const port = onwardPort(ports);
  return port ? wired({ ...file, edges }, { nodeId, port }, wire.target) : { ...file, edges };
}

function withNode(flow: Described, kind: Kind, node: FlowNode, spot: Spot): FlowFile {
  const { nodeId } = node;
  const outlet = outletOf(spot);
  const wanted = outlet ? placeAfter(flow, outlet) : (spot.at ?? [0, 0]);
  let file = spot.on ? withRoomBefore(flow.file, spot.on.target, wanted[0]) : flow.file;
  const size = { width: CARD_WIDTH, height: cardHeight(kind.ports) };
  const position = freePlace({ ...flow, file }, spot.at ?? wanted, size);
  file = { ...file, nodes: [...file.nodes, { ...node, position }] };
  if (kind.shape === "loop") file = wired(file, { nodeId, port: "each" }, nodeId);
  if (!outlet || kind.shape === "start") return file;
  if (spot.on) return spliced(file, spot.on, nodeId, kind.ports);
  file = wired(file, outlet, nodeId);
  const loop = loopAt(flow, outlet);
  return loop && onwardPort(kind.ports) === "next" ? wired(file, { nodeId, port: "next" }, loop) : file;
}

/** Nodes added here whose settings nobody has looked at yet. */
export const neverOpened = new Set<string>();

export function addNode(kind: Kind, spot: Spot, config: JsonObject = {}): void {
  const flow = described();
  const start = kind.shape === "start" && flow.file.nodes.find((node) => node.type === kind.type);
  const node = start || {
    nodeId: newNodeId(kind.type),
    type: kind.type,
    config: { ...kind.defaults, ...config },
  };
  const { at } = spot;
  neverOpened.add(node.nodeId);
  if (!start) edit(() => withNode(flow, kind, node, spot));
  else if (at) edit((file) => moved(file, new Map([[node.nodeId, snapped(at)]])));
  if (start && flow.file.nodes.length > 1) toast("A flow has one Start, and this is it.");
  showNode(node.nodeId, { focus: true });
}
