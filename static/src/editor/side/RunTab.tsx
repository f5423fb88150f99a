import { Group, Text } from "@mantine/core";
import { Eraser, SquareArrowOutUpRight } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { LiveLog } from "../../runs/LiveLog";
import { useKeepingUp, useRun } from "../../runs/queries";
import { CancelButton, RetryButton } from "../../runs/RunActions";
import { StatusBadge } from "../../runs/StatusBadge";
import { StepInspector } from "../../runs/StepInspector";
import { headline } from "../../runs/statuses";
import type { LiveRun } from "../../runs/useLiveRun";
import { IconButton } from "../../ui/IconButton";
import { ErrorState } from "../../ui/States";
import { showRun } from "../running";
import { showNode, useEditor } from "../store";
import { LoopBars } from "./LoopBars";
import classes from "./Side.module.css";
import { useTitles } from "./useTitles";

export function RunTab({ runId, live }: { runId: string; live: LiveRun }) {
  const { data: run, error } = useRun(runId);
  useKeepingUp(run, live.status);
  const titles = useTitles();
  const nodeId = useEditor(({ selection }) => (selection.length === 1 ? selection[0] : undefined));
  const { ending } = live;
  const status = live.status ?? run?.status ?? "queued";
  if (error && !run) return <ErrorState error={error} onRetry={() => location.reload()} />;
  return (
    <>
      <section className={classes.runHead} aria-label="Outcome">
        <Group gap={4}>
          <StatusBadge status={status} endedBy={ending?.endedBy} />
          <Group gap={4} ml="auto">
            {!ending && <CancelButton runId={runId} />}
            {run?.retryable && <RetryButton run={run} onStarted={(retry) => showRun(retry.id)} />}
            <IconButton
              label="Open this run’s page"
              icon={SquareArrowOutUpRight}
              onClick={() => navigate(`/runs/${runId}/`)}
            />
            <IconButton label="Clear this run from the canvas" icon={Eraser} onClick={() => showRun(null)} />
          </Group>
        </Group>
        <Text size="sm" fw={550} lineClamp={4}>
          {ending ? ending.message : status === run?.status && run.waitingFor ? headline(run) : "Under way…"}
        </Text>
        {!ending && <LoopBars loops={live.progress.loops} titles={titles} />}
      </section>
      <div className={classes.log}>
        <LiveLog {...live} labels={titles} onSelectNode={(id) => showNode(id)} />
      </div>
      {nodeId && nodeId in titles && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section className={classes.step} aria-label="Step" tabIndex={0}>
          <Text component="h2" fw={620} size="sm" mb={6}>
            {titles[nodeId]}
          </Text>
          <StepInspector runId={runId} nodeId={nodeId} onSelectNode={(id) => showNode(id)} />
        </section>
      )}
    </>
  );
}
