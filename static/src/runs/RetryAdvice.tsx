import { Alert } from "@mantine/core";
import { Lightbulb } from "lucide-react";
import { useLastFailure, useRun, useRunFlow } from "./queries";

const COME_BACK_LATER = [429, 503];

/** For a node whose failure ended the run: how the flow could have gone on by itself. */
export function RetryAdvice({ runId, nodeId }: { runId: string; nodeId: string }) {
  const error = useLastFailure(runId, { nodeId }).step?.error;
  const node = useRunFlow(runId).data?.nodes.find((each) => each.nodeId === nodeId);
  const run = useRun(runId).data;
  const wasBusy = node && !node.retry && COME_BACK_LATER.includes(error?.status ?? 0);
  const isUnwired = error && run?.code === "TRANSITION_NOT_FOUND" && run.nodeId === nodeId;
  if (!wasBusy && !isUnwired) return null;
  return (
    <Alert color="gray" p="sm" mb="md" role="note" icon={<Lightbulb size={17} />}>
      {wasBusy
        ? "The service was busy. To wait and call again, switch on “Try again if it fails” in this node’s settings, under “Retries and time”."
        : "The run ended here because nothing is wired to this node’s route for a failure. Wire that route to have the flow go on."}
    </Alert>
  );
}
