import { Alert } from "@mantine/core";
import { Lightbulb } from "lucide-react";
import { useLastFailure, useRunFlow } from "./queries";

const COME_BACK_LATER = [429, 503];

/** For a node that a busy service turned away, and that was not set to try again. */
export function RetryAdvice({ runId, nodeId }: { runId: string; nodeId: string }) {
  const status = useLastFailure(runId, { nodeId }).step?.error?.status;
  const node = useRunFlow(runId).data?.nodes.find((each) => each.nodeId === nodeId);
  if (!node || node.retry || !COME_BACK_LATER.includes(status ?? 0)) return null;
  return (
    <Alert color="gray" p="sm" mb="md" role="note" icon={<Lightbulb size={17} />}>
      The service was busy. To wait and call again, switch on “Try again if it fails” in this node’s settings,
      under “Retries and time”.
    </Alert>
  );
}
