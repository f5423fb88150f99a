import { Text } from "@mantine/core";
import { counted } from "../data/values";
import { duration, lengthOfTime } from "../ui/Moment";
import { Awaited } from "../ui/States";
import { useHistory, useLabels } from "./queries";
import { lookOf } from "./statuses";
import classes from "./Timeline.module.css";
import type { Run, Step } from "./types";

const TONES = { done: "good", failed: "bad", open: "info" };

interface Lane {
  nodeId: string;
  steps: number;
  failed: number;
  /** In calls and waits. Null if it made none. */
  seconds: number | null;
  bars: { since: string; until: string | null; state: Step["state"] }[];
}

function summary({ steps, failed, seconds, bars }: Lane): string {
  return [
    seconds !== null && lengthOfTime(seconds * 1000),
    steps > 1 && counted(steps, "step"),
    failed > 0 && (steps > 1 ? `${failed.toLocaleString("en")} failed` : "failed"),
    bars.some(({ state }) => state === "open") && "unfinished",
  ]
    .filter(Boolean)
    .join(", ");
}

/** A lane for each node, which shows where the run's time went. */
export function Timeline({ run, onSelectNode }: { run: Run; onSelectNode: (nodeId: string) => void }) {
  const labels = useLabels(run.id);
  const { data: lanes, error, refetch, dataUpdatedAt } = useHistory<Lane[]>(run.id, "timeline/");
  if (!lanes) return <Awaited what="the timeline" error={error} onRetry={refetch} />;
  if (lanes.length === 0) {
    return (
      <Text size="sm" c="dimmed" p="md">
        There are no steps to show.
      </Text>
    );
  }
  const beganMs = Date.parse(run.createdAt);
  const wholeMs = Math.max(1, (run.endedAt ? Date.parse(run.endedAt) : dataUpdatedAt) - beganMs);
  const began = lanes[0]?.bars[0]?.since;
  const percent = (at: string | null) =>
    at ? Math.min(100, Math.max(0, (100 * (Date.parse(at) - beganMs)) / wholeMs)) : 100;
  return (
    <div className={classes.timeline}>
      <div className={classes.scale} aria-hidden>
        <div>
          <span>0</span>
          <span>{lengthOfTime(wholeMs / 2)}</span>
          <span>{lengthOfTime(wholeMs)}</span>
        </div>
      </div>
      {began && (
        <div className={classes.scale}>
          <b>Before it began</b>
          <span className={classes.track}>
            <i data-tone="muted" style={{ width: `${percent(began)}%` }} />
          </span>
          <small>{duration(run.createdAt, began)}</small>
        </div>
      )}
      <ol aria-label="Timeline">
        {lanes.map((lane) => (
          <li key={lane.nodeId}>
            <button type="button" onClick={() => onSelectNode(lane.nodeId)}>
              <b>{labels[lane.nodeId]}</b>
              <span className={classes.track}>
                {lane.bars.map(({ since, until, state }) => (
                  <i
                    key={since}
                    data-tone={
                      lane.nodeId === run.nodeId ? lookOf(run.status, run.endedBy).tone : TONES[state]
                    }
                    style={{ left: `${percent(since)}%`, width: `${percent(until) - percent(since)}%` }}
                  />
                ))}
              </span>
              <small>{summary(lane)}</small>
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
}
