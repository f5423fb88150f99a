import { Button, Tooltip } from "@mantine/core";
import { Check, FlaskConical } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/client";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { refreshTests, useTests } from "./queries";

/** For editors, and a run that has ended. */
export function KeepAsTest({ flowId, runId }: { flowId: string; runId: string }) {
  const isKept = useTests(flowId).data?.some((test) => test.runId === runId);
  const keeping = useAction({
    mutationFn: () => api.post(`flows/${flowId}/tests/`, { runId }).then(() => refreshTests(flowId)),
    onError: toastError,
  });
  if (isKept)
    return (
      <Button
        size="xs"
        variant="default"
        component={Link}
        href={`/flows/${flowId}/versions/?tab=rehearsal`}
        leftSection={<Check size={14} />}
      >
        Kept as a test
      </Button>
    );
  return (
    <Tooltip
      label="Keeps a copy of this run’s data. Publish then checks that the flow still does the same with it."
      multiline
      w={260}
    >
      <Button
        size="xs"
        variant="default"
        leftSection={<FlaskConical size={14} />}
        loading={keeping.isPending}
        onClick={() => keeping.mutate()}
      >
        Keep as a test
      </Button>
    </Tooltip>
  );
}
