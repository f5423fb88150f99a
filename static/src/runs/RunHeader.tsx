import { Anchor, Breadcrumbs, Button, Group, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Pencil, Play, Workflow } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api } from "../api/client";
import type { InputField } from "../api/types";
import { counted } from "../data/values";
import { EraseRun } from "../housekeeping/EraseRun";
import { KeepAsTest } from "../rehearsal/KeepAsTest";
import { duration, Moment } from "../ui/Moment";
import { useRights } from "../workspace/current";
import { HandledButton } from "./HandledButton";
import { CancelButton, RetryButton } from "./RunActions";
import { RunDialog } from "./RunDialog";
import classes from "./RunPage.module.css";
import { StatusBadge } from "./StatusBadge";
import { headline, isFailure, isOpen, TRIGGERS } from "./statuses";
import type { Run, RunFlow } from "./types";

const LONG_HEADLINE_CHARACTERS = 140;

export function RunHeader({ run, file }: { run: Run; file: RunFlow }) {
  const [, navigate] = useLocation();
  const [asksInput, { open, close }] = useDisclosure();
  const { canRun, canEdit } = useRights(run.workspace);
  const show = ({ id }: Run) => navigate(`/runs/${id}/`);
  const fields = file.nodes.find(({ type }) => type === "START")?.config?.fields as InputField[] | undefined;
  return (
    <div className={classes.header}>
      <div className={classes.top}>
        <Breadcrumbs separatorMargin={6} fz="sm" miw={0}>
          <Anchor component={Link} href="/runs/" size="sm">
            Runs
          </Anchor>
          <Anchor component={Link} href={`/runs/?flow=${run.flowId}`} size="sm" lh="md" truncate>
            {run.flowName}
          </Anchor>
        </Breadcrumbs>
        <Group gap="xs" className={classes.actions}>
          {isOpen(run.status) && <CancelButton runId={run.id} />}
          <RetryButton run={run} onStarted={show} />
          {canRun && isFailure(run.status) && <HandledButton run={run} />}
          {(run.test ? canEdit : canRun) && (
            <Button size="xs" variant="default" leftSection={<Play size={14} />} onClick={open}>
              Run again
            </Button>
          )}
          {canEdit && (run.endedBy === "node" || run.endedBy === "engine") && (
            <KeepAsTest flowId={run.flowId} runId={run.id} />
          )}
          <EraseRun run={run} />
          <Button
            size="xs"
            variant="default"
            component={Link}
            href={`/flows/${run.flowId}/`}
            leftSection={canEdit ? <Pencil size={14} /> : <Workflow size={14} />}
          >
            {canEdit ? "Edit flow" : "Open flow"}
          </Button>
        </Group>
      </div>
      <div className={classes.outcome} role="status">
        <StatusBadge status={run.status} endedBy={run.endedBy} />
        <Title order={1} data-long={headline(run).length > LONG_HEADLINE_CHARACTERS}>
          {headline(run)}
        </Title>
      </div>
      {run.succeededIn && (
        <Anchor
          component={Link}
          href={`/runs/${run.succeededIn}/`}
          size="sm"
          fw={600}
          c="var(--good)"
          underline="always"
          w="fit-content"
        >
          A later try of this run succeeded
        </Anchor>
      )}
      <Facts run={run} />
      <RunDialog
        opened={asksInput}
        onClose={close}
        title="Run again"
        lead={`This starts afresh on the ${run.test ? "draft" : "published version"} as it is now. Every step happens again, sending included.`}
        flowId={run.flowId}
        fields={fields ?? []}
        initial={{ input: run.input, sessionKey: run.sessionKey ?? "" }}
        onRun={(request, headers) =>
          api.post<Run>(`flows/${run.flowId}/${run.test ? "test" : "runs"}/`, request, { headers }).then(show)
        }
      />
    </div>
  );
}

function Facts({ run }: { run: Run }) {
  const relatives = [
    { id: run.parentId, name: "The run that called it" },
    { id: run.retryOf, name: "The run it retries" },
    ...run.retries.map((id, index) => ({
      id,
      name: run.retries.length > 1 ? `Retry ${index + 1}` : "Its retry",
    })),
  ].filter(({ id }) => id && id !== run.succeededIn);
  return (
    <Text component="div" size="xs" c="dimmed" className={classes.facts}>
      <Moment at={run.createdAt} inFull />
      {run.endedAt && <span>Took {duration(run.createdAt, run.endedAt)}</span>}
      {run.wakesAt && !run.endedAt && (
        <span>
          Goes on <Moment at={run.wakesAt} />
        </span>
      )}
      <span>{counted(run.nodeExecutions, "step")}</span>
      <span>{run.test ? "Test of the draft" : `Version ${run.version}`}</span>
      <span>{[TRIGGERS[run.trigger], run.startedBy].filter(Boolean).join(", ")}</span>
      {Number(run.cost) > 0 && <span>Cost ${String(run.cost)}</span>}
      {run.externalExecutionId && <span>Reference {run.externalExecutionId}</span>}
      {run.handled && (
        <Text span inherit c="var(--good)" fw={600}>
          Handled by {run.handled.by ?? "a former colleague"}, <Moment at={run.handled.at} />
        </Text>
      )}
      {relatives.map(({ id, name }) => (
        <Anchor key={id} component={Link} href={`/runs/${id}/`} inherit underline="always">
          {name}
        </Anchor>
      ))}
    </Text>
  );
}
