export type Action = "retry" | "carry_on" | "cancel";

/** Something that may happen twice if the run is tried again. */
export interface Doubt {
  step: string;
  why: string;
}

export interface Batch {
  id: number;
  action: Action;
  createdAt: string;
  finished: boolean;
  progress: Record<"total" | "pending" | "done" | "doubtful" | "going" | "succeeded" | "failed", number> & {
    leftOut: { reason: string; count: number }[];
  };
}

export interface Alert {
  id: number;
  kind: "failing" | "silent" | "mailbox" | "missed";
  flowId: string;
  workspace: number;
  title: string;
  message: string;
  count: number;
  runsQuery: string;
  beganAt: string;
  lastAt: string;
  endedAt: string | null;
  closedBy: string;
  deliveries: {
    channel: "mail" | "chat";
    allClear: boolean;
    state: "pending" | "sending" | "sent" | "failed";
    error: string;
  }[];
}

export interface AlertRule {
  mailConnection: string | null;
  mailTo: string[];
  chatConnection: string | null;
  inherited: boolean;
  failures: "all" | "unplanned" | "none";
  expectEveryMinutes: number | null;
  workspace: number;
  summary: string;
  sends: boolean;
  mayChange: boolean;
}
