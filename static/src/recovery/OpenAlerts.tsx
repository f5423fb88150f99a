import { Anchor } from "@mantine/core";
import { Link } from "wouter";
import { useSteadyRows } from "../ui/useSteadyRows";
import { useInWorkspace } from "../workspace/current";
import { AlertCard } from "./AlertCard";
import { useOpenAlerts } from "./alerts";
import classes from "./Recovery.module.css";

const MOST_SHOWN = 2;

/** Those of one flow, or of the workspace. Draws nothing while all is well. */
export function OpenAlerts({ flowId }: { flowId?: string }) {
  const live = useInWorkspace(useOpenAlerts(flowId)?.results);
  const { rows: alerts, steady } = useSteadyRows(live, flowId ?? "");
  if (!alerts?.length) return null;
  return (
    <ul className={classes.cards} aria-label="Open alerts" {...steady}>
      {alerts.slice(0, MOST_SHOWN).map((alert) => (
        <AlertCard key={alert.id} alert={alert} />
      ))}
      {alerts.length > MOST_SHOWN && (
        <li>
          <Anchor component={Link} href="/alerts/" size="sm">
            Show all open alerts
          </Anchor>
        </li>
      )}
    </ul>
  );
}
