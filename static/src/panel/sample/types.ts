import type { Json, ValueType } from "../../api/types";
import type { Key } from "../../data/values";

/** Which data a node is looked at with. */
export interface Where {
  nodeId: string;
  /** A run's id, "latest", or "none" for the examples that Start declares. */
  run: string;
  /** That run's step at the node, shown as recorded whatever has changed since. */
  step?: number;
  /** Which of the messages that reach the node, from 1. */
  visit?: number;
  /** The setting that gives the list whose rows formulas see as `item`. */
  items?: Json;
}

export interface SampleField {
  path: Key[];
  label: string;
  type: ValueType | null;
  sample: string;
}

/** The fields that come from one place, such as the incoming message or an earlier node. */
export interface FieldGroup {
  title: string;
  /** What a chip says before a field's own name. */
  prefix: string;
  path: Key[];
  /** It holds the same data as a nearer group. */
  isRepeat: boolean;
  fields: SampleField[];
}

export interface Sample {
  runId: string | null;
  /** Where the data is from, in words. */
  origin: string;
  obstacle: string | null;
  visit: number;
  /** 0 if no wires lead here from Start. */
  visits: number;
  input: Json;
  isCut: boolean;
  groups: FieldGroup[];
}

export interface FormulaResult {
  words: string;
  type: ValueType | null;
  error: string | null;
  /** A bare word in the formula that is nearly the name of a field. */
  misspelt?: { word: string; field: string };
}

export interface RuleResult {
  words: string;
  /** The type of the value on the left. */
  type: ValueType | null;
  holds: boolean | null;
  /** Why it does not hold, where that is easily missed. */
  hint?: string;
  error: string | null;
}

export interface Output {
  state: "worked_out" | "recorded" | "pinned" | "tested" | "expected" | "ends" | "failed" | "incomplete";
  message: string;
  port: string | null;
  payload: Json;
  isCut: boolean;
  /** What a test would really send, in words. */
  sends: string | null;
  canTest: boolean;
  canPin: boolean;
  /** The runs whose data it may hold. A pin keeps them, so that it is erased with them. */
  runIds: string[];
}
