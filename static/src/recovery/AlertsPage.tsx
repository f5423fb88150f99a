import { Paper, Stack, Title } from "@mantine/core";
import { BellOff } from "lucide-react";
import { PageBody } from "../ui/PageBody";
import { EmptyState } from "../ui/States";
import { usePages } from "../ui/usePages";
import { useSteadyRows } from "../ui/useSteadyRows";
import { useWorkspace } from "../workspace/current";
import { AlertCard } from "./AlertCard";
import { AlertSettings } from "./AlertSettings";
import classes from "./Recovery.module.css";
import type { Alert } from "./types";

function Alerts({ isOpen }: { isOpen: boolean }) {
  const { rows: live, view, notice, more } = usePages<Alert>("alerts", `alerts/?open=${isOpen}`);
  const { rows, steady } = useSteadyRows(live, view);
  if (!rows) return isOpen && notice;
  if (rows.length === 0) {
    return (
      isOpen && (
        <EmptyState title="No alert is open" icon={BellOff}>
          A flow that starts failing appears here by itself. On its overview, you can also say how often it
          should run.
        </EmptyState>
      )
    );
  }
  const title = isOpen ? "Open" : "Earlier";
  return (
    <section>
      <Title order={2} size="h5" mb="xs">
        {title}
      </Title>
      {notice}
      <ul className={classes.cards} aria-label={`${title} alerts`} {...steady}>
        {rows.map((alert) => (
          <AlertCard key={alert.id} alert={alert} />
        ))}
      </ul>
      {more}
    </section>
  );
}

export default function AlertsPage() {
  const workspace = useWorkspace();
  return (
    <PageBody
      title="Alerts"
      lead="When a flow starts failing, recovers, or does not run. Failures that are alike make one alert."
    >
      <Stack gap="lg">
        {workspace && (
          <Paper withBorder radius="lg" p="md">
            <Title order={2} size="h6" mb={4}>
              Where the alerts of {workspace.name} go
            </Title>
            <AlertSettings workspaceId={workspace.id} />
          </Paper>
        )}
        <Alerts isOpen />
        <Alerts isOpen={false} />
      </Stack>
    </PageBody>
  );
}
