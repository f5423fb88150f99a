import { Link } from "wouter";
import { counted } from "../data/values";
import { useFilterChoices } from "../runs/RunFilters";
import { StatusBadge } from "../runs/StatusBadge";
import { lookOf } from "../runs/statuses";
import { type Overview, runsEndedAs, runsIn } from "./counts";
import classes from "./Overview.module.css";

const share = new Intl.NumberFormat("en", {
  style: "percent",
  maximumSignificantDigits: 2,
  roundingMode: "floor",
});

/** The ways in which the runs ended, the commonest first. */
export function Endings({ flowId, overview }: { flowId: string; overview: Overview }) {
  const { endings, total } = overview;
  const labels = new Map(useFilterChoices(flowId)?.endings.map(({ nodeId, label }) => [nodeId, label]));
  const count = (runs: number, tone: string) => (
    <div className={classes.count} data-tone={tone}>
      <b>{counted(runs, "run")}</b>
      <small>{share.format(runs / total.runs)}</small>
      <i style={{ width: `${(100 * runs) / total.runs}%` }} />
    </div>
  );
  return (
    <ul className={classes.endings} aria-label="Endings">
      {endings.map((ending) => {
        const { status, nodeId, code, runs, message, endedBy } = ending;
        return (
          <li key={`${status} ${nodeId} ${code}`}>
            <Link className={classes.ending} href={runsEndedAs(flowId, overview, ending)}>
              <div>
                <StatusBadge status={status} endedBy={endedBy} />
              </div>
              <div className={classes.story}>
                <p>{nodeId === null ? "Before an ending" : (labels.get(nodeId) ?? nodeId)}</p>
                {message && <small>Latest: {message}</small>}
              </div>
              {count(runs, lookOf(status, endedBy).tone)}
            </Link>
          </li>
        );
      })}
      {total.open > 0 && (
        <li>
          <Link className={classes.ending} href={runsIn(flowId, total, { status: "open" })}>
            <div>
              <StatusBadge status="waiting" />
            </div>
            <div className={classes.story}>
              <p>Not yet ended</p>
              <small>Queued, running or waiting</small>
            </div>
            {count(total.open, "info")}
          </Link>
        </li>
      )}
    </ul>
  );
}
