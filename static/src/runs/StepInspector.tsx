import { Checkbox, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { ErrorState, Loading } from "../ui/States";
import { Part } from "./Part";
import { PassPicker } from "./PassPicker";
import { useFault, useLastFailure, useLoops, usePassSteps, useSteps } from "./queries";
import { RetryAdvice } from "./RetryAdvice";
import { StepDetail } from "./StepDetail";
import { StepList } from "./StepList";
import { Stepper } from "./Stepper";
import type { Pass } from "./types";

interface Props {
  runId: string;
  nodeId: string;
  /** The pass that the reader has chosen, where the page keeps it from node to node. */
  pass?: Pass | null;
  onPassChange?: (pass: Pass) => void;
  onSelectNode?: (nodeId: string, pass?: Pass) => void;
}

/**
 * What one node took and sent in a run. It opens on the step at which the run failed, or else on the node's last
 * failure, or else in the pass in which the run failed, or else on the node's first step.
 */
export function StepInspector(props: Props) {
  return (
    <>
      <RetryAdvice runId={props.runId} nodeId={props.nodeId} />
      <NodeSteps key={`${props.runId} ${props.nodeId}`} {...props} />
    </>
  );
}

function NodeSteps({ runId, nodeId, pass: givenPass, onPassChange, onSelectNode }: Props) {
  const loops = useLoops(runId);
  const first = useSteps(runId, { nodeId }, 0, 1);
  const fault = useFault(runId);
  const failure = useLastFailure(runId, { nodeId });
  const inGivenPass = usePassSteps(runId, givenPass ?? null).data?.results ?? [];
  const [ownPass, setOwnPass] = useState<Pass | null>(null);
  const error = loops.error ?? first.error;
  if (error)
    return <ErrorState error={error} onRetry={() => Promise.all([loops.refetch(), first.refetch()])} />;
  if (!loops.data || !first.data || !fault.isReady) return <Loading what="this step" />;

  const telling = fault.step?.nodeId === nodeId ? fault.step : failure.step;
  const opening = telling ?? first.data.results[0];
  if (!opening) return <Hint>No message reached this node in this run. Choose one that is lit.</Hint>;

  const ownLoop = loops.data[nodeId];
  const firstPass = ownLoop?.passes ? { nodeId, pass: ownLoop.failed[0] ?? 1 } : opening.passes.at(-1);
  const faultPass = fault.step?.passes.find((each) => each.nodeId === firstPass?.nodeId);
  const usualPass = telling && !ownLoop ? firstPass : (faultPass ?? firstPass);
  // Coming from a pass of a loop further out, the reader stays inside that pass.
  const nearby = inGivenPass.filter(({ passes }) => passes.some((each) => each.nodeId === usualPass?.nodeId));
  const nearest = nearby.find(({ state }) => state === "failed") ?? nearby[0];
  const openingPass = nearest?.passes.find((each) => each.nodeId === usualPass?.nodeId) ?? usualPass;
  const chosen = givenPass ?? ownPass;
  const pass = chosen?.nodeId === openingPass?.nodeId ? chosen : openingPass;
  const loop = pass && loops.data[pass.nodeId];
  if (!pass || !loop) return <Times runId={runId} nodeId={nodeId} within={null} />;

  const choose = onPassChange ?? setOwnPass;
  const picker = (
    <PassPicker loop={loop} pass={pass.pass} onChange={(next) => choose({ ...pass, pass: next })} />
  );
  return (
    <Stack gap="md">
      {picker}
      {pass.nodeId === nodeId ? (
        <>
          <StepList key={pass.pass} runId={runId} filter={{ within: pass }} onSelectNode={onSelectNode} />
          <WholeLoop runId={runId} pass={pass} />
        </>
      ) : (
        <Times runId={runId} nodeId={nodeId} within={pass} />
      )}
    </Stack>
  );
}

/** The loop node's own steps, on the occasion to which this pass belongs. */
function WholeLoop({ runId, pass }: { runId: string; pass: Pass }) {
  const passes = usePassSteps(runId, pass).data?.results[0]?.passes ?? [];
  const around = passes[passes.findIndex(({ nodeId }) => nodeId === pass.nodeId) - 1];
  return (
    <Part title="The loop itself">
      <Times runId={runId} nodeId={pass.nodeId} within={around ?? null} />
    </Part>
  );
}

/** A node's steps in one pass, or in the run: there are several where wires meet or lead back. */
function Times({ runId, nodeId, within }: { runId: string; nodeId: string; within: Pass | null }) {
  const [choice, setChoice] = useState<{ pass?: number; onlyFailed: boolean; time: number } | null>(null);
  const total = useSteps(runId, { nodeId, within }, 0, 1).data?.count;
  const failure = useLastFailure(runId, { nodeId, within });
  const fault = useFault(runId).step;
  // A run also fails at a step that did not, such as one that took a route with no wire.
  const isLastTime = fault?.nodeId === nodeId && fault.state !== "failed";
  const opening = isLastTime
    ? { onlyFailed: false, time: total || 1 }
    : { onlyFailed: failure.count > 0, time: failure.count || 1 };
  const { onlyFailed, time } = choice && choice.pass === within?.pass ? choice : opening;
  const shown = useSteps(runId, { nodeId, within, failed: onlyFailed }, time - 1, 1);
  const step = shown.data?.results[0];
  if (shown.error) return <ErrorState error={shown.error} onRetry={shown.refetch} />;
  if (total === 0) return <Hint>This pass did not reach this node. Step to another pass.</Hint>;
  if (!step || total === undefined) return <Loading what="this step" />;
  return (
    <Stack gap="md">
      {total > 1 && (
        <Group justify="space-between">
          <Stepper
            noun="Message"
            value={time}
            count={onlyFailed ? failure.count : total}
            onChange={(next) => setChoice({ pass: within?.pass, onlyFailed, time: next })}
          />
          {failure.count > 0 && (
            <Checkbox
              size="xs"
              label="Only failed"
              checked={onlyFailed}
              onChange={() => setChoice({ pass: within?.pass, onlyFailed: !onlyFailed, time: 1 })}
            />
          )}
        </Group>
      )}
      <StepDetail runId={runId} number={step.step} />
    </Stack>
  );
}

function Hint({ children }: { children: string }) {
  return (
    <Text size="sm" c="dimmed" py="sm">
      {children}
    </Text>
  );
}
