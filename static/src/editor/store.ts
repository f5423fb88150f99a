import { temporal } from "zundo";
import { create } from "zustand";
import { catalogQuery, queryClient } from "../api/queries";
import type { Cards, Ending, FlowFile, FlowNode, Point, Problem, Wire } from "../api/types";
import type { Described, Outlet } from "../canvas/graph";

/** Where a new node goes: after a port, onto a wire, at a point, or with none of these, wherever there is room. */
export interface Spot {
  after?: Outlet;
  on?: Wire;
  at?: Point;
}

export interface Conflict {
  key: string;
  path: string[];
  subject: string;
  inWords: Record<"mine" | "theirs", string>;
}

export type SaveState =
  | { name: "saved" | "saving" | "unreachable" | "signed-out" }
  | { name: "refused"; reason: string }
  | { name: "conflict"; conflicts: Conflict[] };

export type SideTab = "run" | "problems" | "endings" | "history";
export type Dialog = "run" | "publish" | "published" | "settings" | "find" | "extract" | "shortcuts";

export interface EditorState {
  flowId: string;
  workspace: number;
  /** The draft as it is on screen. Never changed in place: untouched nodes keep their identity. */
  file: FlowFile;
  cards: Cards;
  problems: Problem[];
  endings: Ending[];
  /** Of the deleted nodes that formulas still read, by their ids. */
  removedLabels: Record<string, string>;
  version: number | null;
  unpublishedChanges: boolean;
  canEdit: boolean;
  saveState: SaveState;
  /** The ids of the selected nodes, notes and wires. */
  selection: string[];
  /** A request to the canvas, which is new each time even for the same node. */
  spotlight: { nodeId: string; focus: boolean } | null;
  /** The node whose settings are open. */
  openNodeId: string | null;
  /** The run shown on the canvas, whose data the settings panel should prefer. */
  runId: string | null;
  picking: Spot | null;
  sideTab: SideTab | null;
  dialog: Dialog | null;
}

const MOST_UNDOS = 200;
const BURST_MS = 1000;

export const useEditor = create<EditorState>()(
  temporal(
    (): EditorState => ({
      flowId: "",
      workspace: 0,
      file: { name: "", nodes: [], edges: [] },
      cards: {},
      problems: [],
      endings: [],
      removedLabels: {},
      version: null,
      unpublishedChanges: true,
      canEdit: false,
      saveState: { name: "saved" },
      selection: [],
      spotlight: null,
      openNodeId: null,
      runId: null,
      picking: null,
      sideTab: null,
      dialog: null,
    }),
    { limit: MOST_UNDOS, partialize: ({ file }) => ({ file }), equality: (a, b) => a.file === b.file },
  ),
);

export function useNode(nodeId: string): FlowNode | undefined {
  return useEditor((state) => state.file.nodes.find((node) => node.nodeId === nodeId));
}

export function described(): Described {
  const { file, cards } = useEditor.getState();
  return { file, cards, kinds: queryClient.getQueryData(catalogQuery.queryKey)?.kinds ?? new Map() };
}

/** Changes the file without making a step to undo. */
export function replaceFile(file: FlowFile): void {
  const history = useEditor.temporal.getState();
  history.pause();
  useEditor.setState({ file });
  history.resume();
}

/** The box that keys are typed into, if one has the focus. */
export function focusedTextBox(): Element | null {
  const boxes = "textarea, [contenteditable=true], input:not([type=checkbox], [type=radio], [readonly])";
  return document.activeElement?.matches(boxes) ? document.activeElement : null;
}

let burst: { source: Element | string; untilMs: number } | null = null;

// Going into a box, or clicking, ends a burst of typing. A burst with a name ends by time alone.
for (const type of ["focusin", "pointerdown"])
  addEventListener(type, () => {
    if (burst?.source instanceof Element) burst = null;
  });

/**
 * Changes the file as one step to undo. What is typed at one visit to a box shares a step, and so do changes
 * in quick succession under one `burstName`.
 */
export function edit(change: (file: FlowFile) => FlowFile, burstName = ""): void {
  const { file, canEdit } = useEditor.getState();
  if (!canEdit) return;
  const box = focusedTextBox();
  const source = box ?? burstName;
  const { pastStates, futureStates } = useEditor.temporal.getState();
  const hasStepToShare = pastStates.length > 0 && futureStates.length === 0;
  if (source && source === burst?.source && Date.now() < burst.untilMs && hasStepToShare)
    replaceFile(change(file));
  else useEditor.setState({ file: change(file) });
  burst = { source, untilMs: box ? Number.POSITIVE_INFINITY : Date.now() + BURST_MS };
}

export function updateFile(change: Partial<FlowFile>): void {
  edit((file) => ({ ...file, ...change }));
}

type NodeChange = Partial<FlowNode> | ((node: FlowNode) => Partial<FlowNode>);

/** Replaces the named parts of a node; `config` is replaced whole. */
export function updateNode(nodeId: string, change: NodeChange): void {
  const changed = (node: FlowNode) => ({
    ...node,
    ...(typeof change === "function" ? change(node) : change),
  });
  edit((file) => ({
    ...file,
    nodes: file.nodes.map((node) => (node.nodeId === nodeId ? changed(node) : node)),
  }));
}

export function openNode(nodeId: string | null): void {
  useEditor.setState(nodeId ? { openNodeId: nodeId, selection: [nodeId] } : { openNodeId: null });
}

/** Selects a node and brings it into view. */
export function showNode(nodeId: string, { focus = false } = {}): void {
  useEditor.setState({ selection: [nodeId], spotlight: { nodeId, focus } });
}

export function showDialog(dialog: Dialog | null): void {
  useEditor.setState({ dialog });
}

export function showTab(sideTab: SideTab | null): void {
  useEditor.setState({ sideTab });
}

export function pickNode(picking: Spot | null): void {
  useEditor.setState({ picking });
}
