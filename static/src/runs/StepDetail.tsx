import { Alert, Button, Code, Group, Stack, Text } from "@mantine/core";
import { Bug, CircleX, Workflow } from "lucide-react";
import { Link } from "wouter";
import { withParameters } from "../api/client";
import { stringifyJson } from "../api/json";
import { DataView as Data } from "../data/DataView";
import { ErrorState, Loading } from "../ui/States";
import { useRights } from "../workspace/current";
import { Part } from "./Part";
import { useRun, useRunFlow, useStepData } from "./queries";
import type { StepError } from "./types";

const MOST_CHARACTERS_OF_VALUE = 300;

/** One step: what went wrong, if anything, and the data that came in and went out. */
export function StepDetail({ runId, number }: { runId: string; number: number }) {
  const run = useRun(runId).data;
  const { canEdit } = useRights(run?.workspace);
  const cards = useRunFlow(runId).data?.cards;
  const { data: step, error, refetch } = useStepData(runId, number);
  if (error) return <ErrorState error={error} onRetry={refetch} />;
  if (!step || !run) return <Loading what="this step" />;
  const port = cards?.[step.nodeId]?.ports.find(({ name }) => name === step.port);
  const editorPath = withParameters(`/flows/${run.flowId}/`, {
    run: runId,
    step: step.step,
    node: step.nodeId,
  });
  return (
    <Stack gap="md">
      {step.error && <Fault error={step.error} />}
      {step.note && <Text size="sm">{step.note}</Text>}
      {step.state === "open" && (
        <Text size="sm" c="dimmed">
          {run.endedAt ? "The run ended before this step had finished." : "This step is under way."}
        </Text>
      )}
      {step.state === "done" && !step.port && step.output === null && (
        <Text size="sm" c="dimmed">
          This step took a message and sent none on.
        </Text>
      )}
      <Group gap="xs">
        {step.childRunId && (
          <Button
            size="xs"
            component={Link}
            href={`/runs/${step.childRunId}/`}
            leftSection={<Workflow size={14} />}
          >
            Open the sub flow’s run
          </Button>
        )}
        {canEdit && (
          <Button
            size="xs"
            variant="default"
            component={Link}
            href={editorPath}
            leftSection={<Bug size={14} />}
          >
            Debug in the editor
          </Button>
        )}
      </Group>
      <Part title="Came in">
        <Data
          value={step.input}
          label="Input"
          highlightRow={step.error?.row ? step.error.row - 1 : undefined}
        />
      </Part>
      {(step.state === "done" || step.childRunId) && (step.port || step.output !== null) && (
        <Part
          title={step.port ? "Went out" : "The run’s result"}
          aside={port?.label && step.port !== "next" && `by “${port.label}”`}
        >
          <Data value={step.output} label="Output" />
        </Part>
      )}
    </Stack>
  );
}

function Fault({ error: { message, row, value } }: { error: StepError }) {
  const title = row ? `Failed at row ${row.toLocaleString("en")}` : "This step failed";
  return (
    <Alert color="red" p="sm" title={title} icon={<CircleX size={17} />} style={{ overflowWrap: "anywhere" }}>
      {message}
      {value !== null && value !== undefined && (
        <Text size="sm" mt={6}>
          The value at fault: <Code>{stringifyJson(value).slice(0, MOST_CHARACTERS_OF_VALUE)}</Code>
        </Text>
      )}
    </Alert>
  );
}
