import type { Cards, EndStatus, FlowFile, Json } from "../api/types";

export type OpenStatus = "queued" | "running" | "waiting";
export type Status = OpenStatus | EndStatus;
export type EndedBy = "node" | "engine" | "user" | "reconciler";
export type Trigger = "manual" | "api" | "webhook" | "schedule" | "form" | "mailbox" | "sub_flow" | "retry";

/** A value from a run's input, with the name of its field if it has one. */
export interface Excerpt {
  name: string;
  text: string;
}

export interface RunRow {
  id: string;
  workspace: number;
  flowId: string;
  flowName: string;
  /** Null for a run of the draft. */
  version: number | null;
  test: boolean;
  trigger: Trigger;
  status: Status;
  code: string | null;
  endedBy: EndedBy | null;
  nodeId: string | null;
  message: string | null;
  retryable: boolean;
  nodeExecutions: number;
  cost: Json;
  externalExecutionId: string | null;
  sessionKey: string | null;
  createdAt: string;
  endedAt: string | null;
  waitingFor: string | null;
  wakesAt: string | null;
  parentId: string | null;
  retryOf: string | null;
  startedBy: string | null;
  handled: { by: string | null; at: string } | null;
  /** Of a failure: a later try that succeeded. */
  succeededIn: string | null;
  /** In lists: the first values of its input, and those in which the search found its words. */
  about?: Excerpt[];
  matches?: Excerpt[];
}

export interface Run extends RunRow {
  input: Json;
  output: Json;
  /** A webhook's headers and query. */
  request: Json;
  retries: string[];
}

export interface RunRequest {
  input: Json;
  sessionKey?: string;
}

export type RunFlow = FlowFile & { cards: Cards };

/** One pass of the loop at `nodeId`, counted from 1 over the whole run. */
export interface Pass {
  nodeId: string;
  pass: number;
}

export interface StepError {
  message: string;
  code: string;
  status: number | null;
  /** Counted from 1. */
  row: number | null;
  value: Json;
}

export interface Step {
  step: number;
  nodeId: string;
  port: string | null;
  state: "done" | "failed" | "open";
  error: StepError | null;
  /** Outermost first. */
  passes: Pass[];
  note: string | null;
  childRunId: string | null;
}

export interface StepWithData extends Step {
  input: Json;
  output: Json;
}

export interface LoopPasses {
  passes: number;
  failed: number[];
}

export interface LogLine {
  seq: number;
  at: string;
  level: "debug" | "info" | "warning" | "error";
  nodeId: string | null;
  message: string;
}

export interface RunEnding extends LogLine {
  status: EndStatus;
  code: string | null;
  endedBy: EndedBy;
}

export type Labels = Record<string, string>;
