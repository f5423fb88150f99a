import { Alert, Button, Paper, SegmentedControl, SimpleGrid, Stack, Title } from "@mantine/core";
import { ChartColumn, GitCompare, History, SearchX, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useParams } from "wouter";
import { ApiError } from "../api/client";
import { StandingNotice } from "../changes/StandingNotice";
import { Retention } from "../housekeeping/Retention";
import { AlertSettings } from "../recovery/AlertSettings";
import { OpenAlerts } from "../recovery/OpenAlerts";
import { ANY_FAILURE } from "../runs/statuses";
import { runsAddress } from "../runs/view";
import { Notices } from "../triggers/Notices";
import { useFilter } from "../ui/Filters";
import { lengthOfTime } from "../ui/Moment";
import { PageBody } from "../ui/PageBody";
import { Awaited, EmptyState } from "../ui/States";
import { useRights, useSwitchTo } from "../workspace/current";
import { Chart } from "./Chart";
import { CountedFlow } from "./CountedFlow";
import { type Overview, PERIODS, runsIn, useOverview, WEEK } from "./counts";
import { Endings } from "./Endings";

export default function OverviewPage() {
  const { id } = useParams<{ id: string }>();
  const [last, setLast] = useFilter("last");
  const period = PERIODS.find(({ value }) => value === last) ?? WEEK;
  const { data: overview, error, refetch } = useOverview(id, period);
  useSwitchTo(overview?.workspace);
  const { canEdit } = useRights(overview?.workspace);
  if (error instanceof ApiError && error.status === 404) {
    return (
      <EmptyState title="There is no such flow" icon={SearchX}>
        It may have been deleted, or it is in a workspace that you are not part of.
      </EmptyState>
    );
  }
  if (!overview) return <Awaited what="the overview" error={error} onRetry={refetch} />;
  const actions = (
    <>
      <SegmentedControl aria-label="Period" data={PERIODS} value={period.value} onChange={setLast} />
      <Button
        variant="default"
        component={Link}
        href={runsAddress({ flow: id })}
        leftSection={<History size={15} />}
      >
        All runs
      </Button>
      <Button
        variant="default"
        component={Link}
        href={`/flows/${id}/versions/`}
        leftSection={<GitCompare size={15} />}
      >
        Versions
      </Button>
      <Button variant="default" component={Link} href={`/flows/${id}/`} leftSection={<Workflow size={15} />}>
        {canEdit ? "Edit flow" : "Open flow"}
      </Button>
    </>
  );
  return (
    <PageBody
      title={overview.name}
      lead="How its runs ended. Choose any number to see those runs."
      actions={actions}
    >
      <Stack gap="lg">
        {error && <Alert color="yellow">These counts may be out of date. {error.message}</Alert>}
        <StandingNotice flowId={id} />
        <OpenAlerts flowId={id} />
        <Notices flowId={id} />
        {overview.total.runs > 0 ? (
          <Counts flowId={id} overview={overview} />
        ) : (
          <Paper withBorder radius="lg">
            <EmptyState title="No runs in this period" icon={ChartColumn}>
              {overview.file
                ? "Choose a longer one, or start a run."
                : "Publish the flow, and its runs are counted here."}{" "}
              Tests of the draft do not count.
            </EmptyState>
          </Paper>
        )}
        <Section title="Alerts" padded>
          <AlertSettings flowId={id} />
        </Section>
        <Section title="How long runs are kept" padded>
          <Retention flowId={id} />
        </Section>
      </Stack>
    </PageBody>
  );
}

function Counts({ flowId, overview }: { flowId: string; overview: Overview }) {
  const { total, spans, file } = overview;
  const number = (value: number) => value.toLocaleString("en");
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <Chart
          title="Runs"
          tone="accent"
          total={total}
          spans={spans}
          measure={({ runs }) => runs || null}
          words={number}
          href={(span) => runsIn(flowId, span)}
        />
        <Chart
          title="Failures"
          tone="bad"
          total={total}
          spans={spans}
          measure={({ failures }) => failures || null}
          words={number}
          href={(span) => runsIn(flowId, span, { status: ANY_FAILURE })}
        />
        <Chart
          title="Average duration"
          tone="info"
          total={total}
          spans={spans}
          measure={({ meanMilliseconds }) => meanMilliseconds}
          words={lengthOfTime}
          href={(span) => runsIn(flowId, span)}
        />
      </SimpleGrid>
      <Section title="By ending">
        <Endings flowId={flowId} overview={overview} />
      </Section>
      {file && (
        <Section title="On the published flow">
          <div style={{ height: 380 }}>
            <CountedFlow flowId={flowId} file={file} overview={overview} />
          </div>
        </Section>
      )}
    </>
  );
}

function Section({ title, padded, children }: { title: string; padded?: boolean; children: ReactNode }) {
  return (
    <section>
      <Title order={2} fz="md" mb="xs">
        {title}
      </Title>
      <Paper withBorder radius="lg" p={padded ? "md" : 0} style={{ overflow: "hidden" }}>
        {children}
      </Paper>
    </section>
  );
}
