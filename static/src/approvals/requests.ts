import type { Json, JsonObject } from "../api/json";

export type Decision = "approved" | "rejected";

interface Asked {
  name: string;
  label: string;
  help: string;
  type: "text" | "long_text" | "number" | "boolean" | "date" | "choice";
  choices: string[];
  required: boolean;
  value: Json;
}

export interface Request {
  id: number;
  runId: string;
  flowName: string;
  test: boolean;
  question: string;
  details: { label: string; text?: string; file?: JsonObject; isPicture?: boolean }[];
  asks: Asked[];
  askedAt: string;
  remindedAt: string | null;
  dueAt: string;
  /** Why it can no longer be answered. */
  closed: string | null;
  answer: {
    decision: Decision | "timed_out" | "withdrawn";
    name: string;
    at: string;
    comment: string;
    fields: JsonObject;
  } | null;
}
