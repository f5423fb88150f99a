import type { Cards, FlowFile, FlowNode, Kind, Port, Wire } from "../api/types";

export const ERROR_PORT = "error";

/** A flow with what the server and the catalog say about its nodes. */
export interface Described {
  file: FlowFile;
  cards: Cards;
  kinds: Map<string, Kind>;
}

/** One port of one node. */
export interface Outlet {
  nodeId: string;
  port: string;
}

export function portOf(wire: Wire): string {
  return wire.sourcePort ?? "next";
}

export function wireId(wire: Wire): string {
  return JSON.stringify([wire.source, portOf(wire), wire.target]);
}

export function titleOf(node: FlowNode, kinds: Map<string, Kind>): string {
  return node.label || kinds.get(node.type)?.title || node.type;
}

export function titlesOf(nodes: FlowNode[], kinds: Map<string, Kind>): Record<string, string> {
  return Object.fromEntries(nodes.map((node) => [node.nodeId, titleOf(node, kinds)]));
}

export function wiresBySource(file: FlowFile): Map<string, Wire[]> {
  const wires = new Map<string, Wire[]>(file.nodes.map((node) => [node.nodeId, []]));
  for (const wire of file.edges) wires.get(wire.source)?.push(wire);
  return wires;
}

/** A node's ports, and any other that its wires name, so that a wrong wire can be seen and removed. */
export function portsOf(node: FlowNode, wires: Wire[], { cards, kinds }: Described): Port[] {
  const ports = cards[node.nodeId]?.ports ?? kinds.get(node.type)?.ports ?? [];
  const strays = [...new Set(wires.map(portOf))].filter((name) => !ports.some((port) => port.name === name));
  return strays.length ? [...ports, ...strays.map((name) => ({ name, label: name }))] : ports;
}

/** The loops around a node, innermost first. */
export function loopsAround(nodeId: string, cards: Cards): string[] {
  const loops: string[] = [];
  for (let loop = cards[nodeId]?.loop; loop && !loops.includes(loop); loop = cards[loop]?.loop)
    loops.push(loop);
  return loops;
}
