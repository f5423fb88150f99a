import { Button, Group, Stack, Tabs, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, SearchX } from "lucide-react";
import { useCallback, useRef, useState } from "react";
import { Link, useParams } from "wouter";
import { ApiError } from "../api/client";
import { catalogQuery } from "../api/queries";
import { FlowView } from "../canvas/FlowView";
import { LoopBars } from "../editor/side/LoopBars";
import { IconButton } from "../ui/IconButton";
import { EmptyState, ErrorState, Loading } from "../ui/States";
import { useSwitchTo } from "../workspace/current";
import { Comments, useComments } from "./Comments";
import { LiveLog } from "./LiveLog";
import { useFault, useKeepingUp, useLabels, useRun, useRunFlow } from "./queries";
import { RunHeader } from "./RunHeader";
import { RunOverview } from "./RunOverview";
import classes from "./RunPage.module.css";
import { StepInspector } from "./StepInspector";
import { isFailure } from "./statuses";
import { Timeline } from "./Timeline";
import type { Pass, Run, RunFlow } from "./types";
import { useLiveRun } from "./useLiveRun";
import { usePassProgress } from "./usePassProgress";

export default function RunPage() {
  const { id } = useParams<{ id: string }>();
  const run = useRun(id);
  const flow = useRunFlow(id);
  // Awaited here, since React holds back for a third of a second whatever has suspended.
  const catalog = useQuery(catalogQuery);
  useDocumentTitle(`Run of ${run.data?.flowName ?? "a flow"} · Circus`);
  if (run.data && flow.data && !catalog.isPending)
    return <RunView key={id} run={run.data} file={flow.data} />;
  const error = run.error ?? flow.error;
  if (error instanceof ApiError && error.status === 404) {
    const toRuns = (
      <Button component={Link} href="/runs/" variant="default">
        See all runs
      </Button>
    );
    return (
      <EmptyState title="There is no such run" icon={SearchX} action={toRuns}>
        It may have been deleted, with its flow or for its age, or it is in a workspace that you are not part
        of.
      </EmptyState>
    );
  }
  if (error) return <ErrorState error={error} onRetry={() => Promise.all([run.refetch(), flow.refetch()])} />;
  return <Loading what="the run" />;
}

function RunView({ run, file }: { run: Run; file: RunFlow }) {
  const live = useLiveRun(run.id);
  // A long log comes in parts, and laying it out anew for each would hold up the rest.
  const [hadEnded] = useState(run.endedAt !== null);
  const awaitsLog = hadEnded && !live.ending && !live.isReconnecting;
  const labels = useLabels(run.id);
  const commentCount = useComments(run.id).data?.length ?? 0;
  const [draft, setDraft] = useState("");
  useSwitchTo(run.workspace);
  const inspector = useRef<HTMLElement>(null);
  const [pass, setPass] = useState<Pass | null>(null);
  const passProgress = usePassProgress(run.id, pass);

  const [chosenId, choose] = useState<string | null>();
  const fault = useFault(run.id);
  const faultId = fault.isReady && isFailure(run.status) ? (fault.step?.nodeId ?? run.nodeId) : null;
  const nodeId = chosenId === undefined ? faultId : chosenId;

  const select = useCallback((id: string | null, inPass?: Pass) => {
    choose(id);
    if (inPass || id === null) setPass(inPass ?? null);
    if (id) inspector.current?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }, []);

  useKeepingUp(run, live.status);

  const nodeExecutions = Math.max(run.nodeExecutions, live.nodeExecutions);
  return (
    <div className={classes.page}>
      <RunHeader run={{ ...run, nodeExecutions }} file={file} />
      <div className={classes.canvas}>
        <FlowView
          file={file}
          cards={file.cards}
          progress={passProgress ?? live.progress}
          ending={passProgress ? null : live.ending}
          selectedNodeId={nodeId}
          onSelect={select}
        />
        {pass && passProgress && (
          <Button className={classes.wholeRun} size="xs" variant="default" onClick={() => select(null)}>
            Showing pass {pass.pass.toLocaleString("en")} of “{labels[pass.nodeId]}”. Show the whole run
          </Button>
        )}
      </div>
      <section ref={inspector} className={classes.inspector} aria-label="Details">
        <Group gap={6} mb="md" wrap="nowrap" align="flex-start">
          {nodeId && (
            <IconButton label="Back to the whole run" icon={ArrowLeft} onClick={() => select(null)} />
          )}
          <div>
            <Title order={2} fz="md">
              {nodeId ? labels[nodeId] : "The whole run"}
            </Title>
            <Text size="xs" c="dimmed">
              {nodeId ? file.cards[nodeId]?.summary : "Choose a node or a step to see what it took and sent."}
            </Text>
          </div>
        </Group>
        {!live.ending && !run.endedAt && (
          <Stack gap="xs" mb="md">
            <LoopBars loops={live.progress.loops} titles={labels} />
          </Stack>
        )}
        {nodeId ? (
          <StepInspector
            runId={run.id}
            nodeId={nodeId}
            pass={pass}
            onPassChange={setPass}
            onSelectNode={select}
          />
        ) : (
          <RunOverview run={run} onSelectNode={select} />
        )}
      </section>
      <Tabs defaultValue="log" keepMounted={false} className={classes.record}>
        <Tabs.List px="xs">
          <Tabs.Tab value="log">Log</Tabs.Tab>
          <Tabs.Tab value="timeline">Timeline</Tabs.Tab>
          <Tabs.Tab value="comments">Comments{commentCount > 0 && ` (${commentCount})`}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="log">
          {awaitsLog ? (
            <Loading what="the log" />
          ) : (
            <LiveLog {...live} labels={labels} onSelectNode={select} />
          )}
        </Tabs.Panel>
        <Tabs.Panel value="timeline" tabIndex={0}>
          <Timeline run={run} onSelectNode={select} />
        </Tabs.Panel>
        <Tabs.Panel value="comments" tabIndex={0}>
          <Comments run={run} draft={draft} onDraftChange={setDraft} />
        </Tabs.Panel>
      </Tabs>
    </div>
  );
}
