import type { Json, JsonObject } from "./json";

export type { Json, JsonObject };
/** What the server shows in place of a secret. */
export const MASK = "••••";

export type Point = [x: number, y: number];

export interface FlowNode {
  nodeId: string;
  type: string;
  label?: string | null;
  position?: Point | null;
  config?: JsonObject;
  retry?: { attempts: number; waitSeconds: number } | null;
  timeoutSeconds?: number | null;
  pin?: { port: string; payload: Json; runIds?: string[] } | null;
}

export interface Wire {
  source: string;
  /** `next` when left out. */
  sourcePort?: string;
  target: string;
}

export interface Note {
  noteId: string;
  text: string;
  position?: Point;
  size?: Point;
}

export interface FlowFile {
  format?: number;
  name: string;
  description?: string;
  settings?: JsonObject;
  nodes: FlowNode[];
  edges: Wire[];
  notes?: Note[];
}

export interface Port {
  name: string;
  label: string;
}

export interface Problem {
  code: string;
  severity: "error" | "warning";
  nodeId: string | null;
  message: string;
  port: string | null;
  setting: string | null;
}

/** What the server says of one node: its rule in words, its ports and the innermost loop around it. */
interface Card {
  summary: string;
  ports: Port[];
  loop: string | null;
}
export type Cards = Record<string, Card>;

export type EndStatus = "success" | "failure" | "cancelled" | "failed_transient";

export interface Ending {
  nodeId: string | null;
  port: string | null;
  status: EndStatus;
  message: string;
  declared: boolean;
}

/** A file with what the server makes of it. */
export interface Reviewed extends FlowFile {
  cards: Cards;
  problems: Problem[];
  endings: Ending[];
}

export interface Flow extends Reviewed {
  id: string;
  workspace: number;
  revision: number;
  version: number | null;
  unpublishedChanges: boolean;
  canEdit: boolean;
  /** The labels of deleted nodes that formulas still read, by their ids. */
  removedLabels: Record<string, string>;
}

export type ValueType = "text" | "number" | "boolean" | "date" | "list" | "object";

/** A type of value, or one of the narrower ones that Start can declare. */
export type InputType = ValueType | "long_text" | "email" | "choice" | "file";

/** One of the inputs that Start declares. */
export interface InputField {
  name: string;
  type: InputType;
  choices?: string[];
  help?: string;
  required?: boolean;
  label?: string;
  example?: Json;
}

export interface FlowRow {
  id: string;
  name: string;
  description: string;
  workspace: number;
  version: number | null;
  updatedAt: string;
  paused: boolean;
  archived: boolean;
  canEdit: boolean;
  fields: InputField[];
  endings: Ending[];
}

export interface Page<Row> {
  results: Row[];
  next: string | null;
}

export interface Field {
  name: string;
  label: string;
  help: string;
  /** One that panel/form/Form.tsx knows, or the NAME of a NAME.widget.tsx. */
  widget: string;
  required: boolean;
  default: Json;
  placeholder: string;
  advanced: boolean;
  choices: { value: string; label: string }[];
  showIf: Record<string, Json[]>;
  fields: Field[];
  expects?: ValueType | "long_text" | null;
  itemsFrom?: string | null;
  inputsOf?: string | null;
  typeFrom?: string | null;
  namesPort?: boolean;
}

export type Shape = "start" | "step" | "decision" | "loop" | "ending" | "terminal" | "jump";

export interface Kind {
  type: string;
  title: string;
  group: string;
  summary: string;
  help: string;
  synonyms: string[];
  icon: string;
  shape: Shape;
  ports: Port[];
  callsOut: boolean;
  /** After how long without progress a step gives up, unless its node says otherwise. */
  idleSeconds: number;
  defaults: JsonObject;
  fields: Field[];
  example: { text: string; config: JsonObject; input: Json };
}

export interface FormulaFunction {
  name: string;
  title: string;
  group: string;
  help: string;
  takes: ValueType[];
  arguments: { name: string; required: boolean; example: string | null }[];
  example: string;
  result: Json;
}

export interface Comparison {
  op: string;
  label: string;
  types: ValueType[];
  dateLabel: string;
  needsValue: boolean;
}

export interface Catalog {
  nodes: Kind[];
  functions: FormulaFunction[];
  comparisons: Comparison[];
  flowSettings: Field[];
  stepSettings: Field[];
}

/** How far a run has come, summed over its progress events. */
export interface Progress {
  /** Messages sent so far, by node and port. The port "" counts those that a node took and ended. */
  sent: Record<string, Record<string, number>>;
  active: string[];
  loops: Record<string, [done: number, total: number]>;
}
