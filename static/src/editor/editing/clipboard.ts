import { api } from "../../api/client";
import { isJsonObject, parseJson } from "../../api/json";
import type { FlowFile, FlowNode, Json, Point, Reviewed } from "../../api/types";
import { cardRect, noteRect, union } from "../../canvas/geometry";
import { portsOf } from "../../canvas/graph";
import { placed } from "../../canvas/layout";
import { pathText } from "../../panel/formula/syntax";
import { toast } from "../../ui/toast";
import { described, edit, useEditor } from "../store";
import { without } from "./changes";
import { newNodeId } from "./ids";
import { freePlace } from "./placing";

/** The selected nodes and notes, with the wires between them, as a flow file of their own. */
export function selectedPart(): FlowFile | null {
  const { file, selection } = useEditor.getState();
  const chosen = new Set(selection);
  const nodes = file.nodes.filter((node) => chosen.has(node.nodeId));
  const notes = file.notes?.filter((note) => chosen.has(note.noteId)) ?? [];
  const edges = file.edges.filter((wire) => chosen.has(wire.source) && chosen.has(wire.target));
  const { name, settings } = file;
  return nodes.length || notes.length ? { format: 1, name, settings, nodes, edges, notes } : null;
}

const NODE_REFERENCE = /(?<![\w.])nodes(?:\.(\w+)|\[["'](.+?)["']\])/g;

/** Points the formulas of copied nodes at each other, rather than at the originals. */
function repointed(setting: Json, newIds: Map<string, string>): Json {
  if (Array.isArray(setting)) return setting.map((inner) => repointed(inner, newIds));
  if (isJsonObject(setting))
    return Object.fromEntries(
      Object.entries(setting).map(([name, inner]) => [name, repointed(inner, newIds)]),
    );
  if (typeof setting !== "string") return setting;
  return setting.replace(/\{\{.*?\}\}/gs, (formula) =>
    formula.replace(NODE_REFERENCE, (whole, dotted, quoted) => {
      const newId = newIds.get(dotted ?? quoted);
      return newId ? pathText(["nodes", newId]) : whole;
    }),
  );
}

/** One that has been neither filled in nor wired, as in a new flow. */
function isUntouched({ nodeId, config = {}, pin }: FlowNode, { edges }: FlowFile): boolean {
  return Object.keys(config).length === 0 && !pin && !edges.some((wire) => wire.source === nodeId);
}

/** Adds a copy of some nodes and notes at `at`, or beside where they came from, and selects it. */
export function insertCopy(copied: FlowFile, at?: Point): void {
  const whole = described();
  const startOf = ({ nodes }: FlowFile) => nodes.find(({ type }) => whole.kinds.get(type)?.shape === "start");
  const [ownStart, copiedStart] = [startOf(whole.file), startOf(copied)];
  const replaced = copiedStart && ownStart && isUntouched(ownStart, whole.file) ? ownStart : undefined;
  const leftOut = ownStart && !replaced ? copiedStart : undefined;
  const flow = { ...whole, file: without(whole.file, replaced ? [replaced.nodeId] : []) };
  const part = without(copied, leftOut ? [leftOut.nodeId] : []);
  if (leftOut)
    toast("This flow has its own Start, so the copied one was left out, with its fields and wires.");
  const oldNotes = part.notes ?? [];
  const rects = [
    ...part.nodes.map((node) => cardRect(node, portsOf(node, [], flow))),
    ...oldNotes.map(noteRect),
  ];
  if (!rects.length) return;
  const bounds = rects.reduce(union);
  const [left, top] = freePlace(flow, at ?? [bounds.x, bounds.y], bounds);
  const shifted = ({ x, y }: { x: number; y: number }): Point => [x - bounds.x + left, y - bounds.y + top];

  const newIds = new Map(part.nodes.map((node) => [node.nodeId, newNodeId(node.type)]));
  // Formulas here and in the copy that read a Start go on reading the one that there is.
  if (ownStart && copiedStart) newIds.set(copiedStart.nodeId, ownStart.nodeId);
  const renamed = (id: string) => newIds.get(id) ?? id;
  const nodes = part.nodes.map((node) => ({
    ...node,
    nodeId: renamed(node.nodeId),
    position: shifted(cardRect(node, [])),
    config: repointed(node.config ?? {}, newIds) as typeof node.config,
  }));
  const edges = part.edges.map((wire) => ({
    ...wire,
    source: renamed(wire.source),
    target: renamed(wire.target),
  }));
  const notes = oldNotes.map((note) => ({
    ...note,
    noteId: newNodeId("note"),
    position: shifted(noteRect(note)),
  }));
  const { file } = flow;
  const isWholeFlow = copiedStart && file.nodes.length === 0;
  edit(() => ({
    ...file,
    settings: isWholeFlow ? { ...file.settings, ...copied.settings } : file.settings,
    nodes: [...file.nodes, ...nodes],
    edges: [...file.edges, ...edges],
    notes: [...(file.notes ?? []), ...notes],
  }));
  const selection = [...nodes.map((node) => node.nodeId), ...notes.map((note) => note.noteId)];
  useEditor.setState({ selection, spotlight: { nodeId: selection[0] ?? "", focus: true } });
}

function asFile(text: string): Json {
  let pasted: Json = null;
  try {
    pasted = parseJson(text);
  } catch {
    // Text that is not JSON gets the same answer as JSON that is not a node.
  }
  if (!isJsonObject(pasted) || !(pasted.nodes || pasted.type))
    throw new Error(
      "There are no nodes to paste. Copy some nodes, or the text of a flow file, and try again.",
    );
  return pasted.nodes ? pasted : { nodes: [{ nodeId: "pasted", ...pasted }] };
}

/** The server reads the text first, so that nothing is added which would stop the draft from saving. */
export async function paste(text: string, at: Point): Promise<void> {
  const { flowId } = useEditor.getState();
  const part = await api.post<Reviewed>(`flows/${flowId}/review/`, asFile(text));
  if (useEditor.getState().flowId === flowId)
    insertCopy(placed({ file: part, cards: part.cards, kinds: described().kinds }), at);
}
