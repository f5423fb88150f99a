// Undo goes back to a whole earlier file. So that it takes back nobody else's work, that is put into those files too.
import { isJsonObject, stringifyJson } from "../../api/json";
import type { FlowFile } from "../../api/types";
import { portOf, wireId } from "../../canvas/graph";
import { useEditor } from "../store";

function byId<Part>(parts: Part[], idOf: (part: Part) => string): Record<string, Part> {
  return Object.fromEntries(parts.map((part) => [idOf(part), part]));
}

/** Defaults are spelled out, lest the server's spelling of a part pass for a change to it. */
function keyed({ nodes, edges, notes = [], ...rest }: FlowFile) {
  return {
    ...rest,
    nodes: byId(
      nodes.map((node) => (node.config ? node : { ...node, config: {} })),
      (node) => node.nodeId,
    ),
    edges: byId(
      edges.map((wire) => (wire.sourcePort ? wire : { ...wire, sourcePort: portOf(wire) })),
      wireId,
    ),
    notes: byId(notes, (note) => note.noteId),
  };
}

function unkeyed({ nodes, edges, notes, ...rest }: ReturnType<typeof keyed>): FlowFile {
  return {
    ...rest,
    nodes: Object.values(nodes),
    edges: Object.values(edges).filter(({ source, target }) => source in nodes && target in nodes),
    notes: Object.values(notes),
  };
}

function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isJsonObject(a) || !isJsonObject(b)) return stringifyJson(a) === stringifyJson(b);
  return Object.keys({ ...a, ...b }).every((name) => isSame(a[name], b[name]));
}

/** Gives a function that makes the change from `before` to `after` in another value, and no more than that. */
function changeOf(before: unknown, after: unknown): (value: unknown) => unknown {
  if (!isJsonObject(before) || !isJsonObject(after)) return () => after;
  const changes = Object.keys({ ...before, ...after })
    .filter((name) => !isSame(before[name], after[name]))
    .map((name) => [name, changeOf(before[name], after[name])] as const);
  return (value) => {
    if (!isJsonObject(value)) return after;
    const changed = Object.fromEntries(changes.map(([name, change]) => [name, change(value[name])]));
    return Object.fromEntries(
      Object.entries({ ...value, ...changed }).filter(([, part]) => part !== undefined),
    );
  };
}

/** The ports whose wires differ between two files. */
function rewiredPorts(one: FlowFile, other: FlowFile): string[] {
  const [ours, others] = [one, other].map(({ edges }) => new Set(edges.map(wireId)));
  return [...one.edges, ...other.edges]
    .filter((wire) => !ours?.has(wireId(wire)) || !others?.has(wireId(wire)))
    .map((wire) => `${wire.source} ${portOf(wire)}`);
}

export function carryIntoUndo(before: FlowFile, after: FlowFile): void {
  const change = changeOf(keyed(before), keyed(after));
  const theirPorts = new Set(rewiredPorts(before, after));
  // Undoing my wire on a port that they have since rewired would leave both, as two branches. Undo ends there.
  const clashes = ({ file = before }) =>
    theirPorts.size > 0 && rewiredPorts(file, before).some((port) => theirPorts.has(port));
  const carried = (states: { file?: FlowFile }[]) =>
    states
      .slice(states.findLastIndex(clashes) + 1)
      .map(({ file = before }) => ({ file: unkeyed(change(keyed(file)) as ReturnType<typeof keyed>) }));
  useEditor.temporal.setState(({ pastStates, futureStates }) => ({
    pastStates: carried(pastStates),
    futureStates: carried(futureStates),
  }));
}
