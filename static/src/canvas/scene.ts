import type { Edge, Node } from "@xyflow/react";
import type { Ending, EndStatus, Kind, Note, Point, Port, Problem, Progress, Wire } from "../api/types";
import type { EndedBy } from "../runs/types";
import type { Described } from "./graph";

/** Where and how a run ended. */
export interface RunEnd {
  nodeId: string | null;
  status: EndStatus;
  endedBy?: EndedBy | null;
}

/** Everything that the canvas draws. */
export interface Scene extends Described {
  problems?: Problem[];
  endings?: Ending[];
  progress?: Progress;
  ending?: RunEnd | null;
}

export type CardData = {
  title: string;
  summary: string;
  kind: Kind | undefined;
  ports: Port[];
  wiredPorts: string[];
  problems: Problem[];
  pinned: boolean;
  /** The status that this node ends a run with, if it is an ending. */
  declares: EndStatus | undefined;
  state: "none" | "skipped" | "active" | "done" | "failed";
  messageCount: number;
  passes: [done: number, total: number] | undefined;
  /** The run's ending, if it was here. */
  ended: RunEnd | undefined;
};

export type WireData = {
  wire: Wire;
  name: string;
  messageCount: number;
  /** For a loop's way back: the corner at which it turns to pass over the body. */
  over: Point | undefined;
  /** For any other wire that leads back: the height at which it passes under both cards. */
  underY: number;
  /** Its source has a port without a wire, whose plus stands where this wire's own would. */
  passesPlus: boolean;
};

export type CardNode = Node<CardData, "card">;
export type BodyNode = Node<{ label: string }, "body">;
export type NoteNode = Node<{ note: Note }, "note">;
export type CanvasNode = CardNode | BodyNode | NoteNode;
export type WireEdge = Edge<WireData, "wire">;
