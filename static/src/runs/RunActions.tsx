import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { FastForward, Hand } from "lucide-react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { useRights } from "../workspace/current";
import { CarryOnDialog } from "./CarryOnDialog";
import { useRun } from "./queries";
import { isFailure } from "./statuses";
import type { Run } from "./types";

export function CancelButton({ runId }: { runId: string }) {
  const { canRun } = useRights(useRun(runId).data?.workspace);
  const cancel = useAction({
    mutationFn: () => api.post(`runs/${runId}/cancel/`),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["runs"] }),
    onError: toastError,
  });
  if (!canRun) return null;
  return (
    <Button
      size="xs"
      variant="default"
      leftSection={<Hand size={14} />}
      loading={cancel.isPending}
      onClick={() => cancel.mutate()}
    >
      Cancel run
    </Button>
  );
}

interface Props {
  run: Run;
  onStarted: (retry: Run) => void;
}

/** Has a failed run do what is left. Draws nothing for any other. */
export function RetryButton({ run, onStarted }: Props) {
  const { canRun } = useRights(run.workspace);
  const [asks, { open, close }] = useDisclosure(false);
  if (!canRun || !isFailure(run.status) || run.succeededIn) return null;
  return (
    <>
      <Button size="xs" leftSection={<FastForward size={14} />} onClick={open}>
        Carry on
      </Button>
      {asks && <CarryOnDialog runId={run.id} onStarted={onStarted} onClose={close} />}
    </>
  );
}
