import { Badge, Checkbox } from "@mantine/core";
import { History } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { Link } from "wouter";
import { withParameters } from "../api/client";
import { duration, Moment } from "../ui/Moment";
import { EmptyState } from "../ui/States";
import { usePages } from "../ui/usePages";
import { useSteadyRows } from "../ui/useSteadyRows";
import { About } from "./About";
import classes from "./RunList.module.css";
import { StatusBadge } from "./StatusBadge";
import { headline, TRIGGERS } from "./statuses";
import type { RunRow } from "./types";
import { withTries } from "./view";

interface Props {
  flowId?: string;
  /** The API's other parameters. */
  filters?: Record<string, string>;
  /** Shown in place of an empty list. */
  empty?: ReactNode;
  /** With these, each row can be ticked, and `actions` stands above the rows. */
  ticking?: { ids: string[]; onChange: (ids: string[]) => void; actions: ReactNode };
  /** Takes the place of going to the run's page. */
  onOpen?: (run: RunRow) => void;
}

export function RunList({ flowId, filters, empty, ticking, onOpen }: Props) {
  const path = withParameters("runs/", withTries({ flow: flowId, ...filters }));
  const { rows: live, view, notice, more } = usePages<RunRow>("runs", path);
  // A ticked run must stay in sight for as long as it can be acted on.
  const { rows, steady } = useSteadyRows(live, view, Boolean(ticking?.ids.length));
  if (!rows) return notice;
  if (rows.length === 0) {
    return (
      empty || (
        <EmptyState title="No runs yet" icon={History}>
          {flowId ? "Press Run in the editor." : "Open a flow and press Run."} Every run is kept here, with
          the reason why it ended.
        </EmptyState>
      )
    );
  }
  const ticked = new Set(ticking?.ids);
  const areAllTicked = rows.every(({ id }) => ticked.has(id));
  const toggle = (id: string) =>
    ticking?.onChange(ticked.has(id) ? ticking.ids.filter((other) => other !== id) : [...ticked, id]);
  return (
    <>
      {notice}
      {ticking && (
        <div className={classes.bar}>
          <Checkbox
            size="xs"
            label={ticked.size > 0 ? `${ticked.size.toLocaleString("en")} selected` : "Select all shown"}
            checked={areAllTicked}
            indeterminate={ticked.size > 0 && !areAllTicked}
            onChange={() => ticking.onChange(ticked.size > 0 ? [] : rows.map(({ id }) => id))}
          />
          {ticking.actions}
        </div>
      )}
      <ul className={classes.list} aria-label="Runs" {...steady}>
        {rows.map((run) => (
          <li key={run.id}>
            {ticking && (
              <Checkbox
                size="xs"
                pl={16}
                aria-label={`Select: ${headline(run)}`}
                checked={ticked.has(run.id)}
                onChange={() => toggle(run.id)}
              />
            )}
            <Row run={run} namesFlow={!flowId} onOpen={onOpen} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

function Row({ run, namesFlow, onOpen }: { run: RunRow; namesFlow: boolean; onOpen: Props["onOpen"] }) {
  function open(event: MouseEvent) {
    if (!onOpen) return;
    event.preventDefault();
    onOpen(run);
  }
  return (
    <Link href={`/runs/${run.id}/`} className={classes.row} onClick={open}>
      <div className={classes.status}>
        <StatusBadge status={run.status} endedBy={run.endedBy} />
      </div>
      <div className={classes.story}>
        <p>{headline(run)}</p>
        <About about={run.about} matches={run.matches} />
        <small>
          {namesFlow && <b>{run.flowName}</b>}
          <span>{TRIGGERS[run.trigger]}</span>
          {run.test ? (
            <Badge size="sm" color="gray" component="span">
              Test
            </Badge>
          ) : (
            <span>Version {run.version}</span>
          )}
          {run.succeededIn && (
            <Badge size="sm" color="green" component="span">
              A later try succeeded
            </Badge>
          )}
          {run.handled && (
            <Badge size="sm" color="green" component="span">
              Handled
            </Badge>
          )}
        </small>
      </div>
      <div className={classes.when}>
        <Moment at={run.createdAt} />
        {run.endedAt && <small>{duration(run.createdAt, run.endedAt)}</small>}
      </div>
    </Link>
  );
}
