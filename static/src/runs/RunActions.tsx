import { Button, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { FastForward, Hand, RotateCcw } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { Doubts } from "../recovery/Doubts";
import type { Doubt, Prospect, Prospects } from "../recovery/types";
import { Confirm } from "../ui/Confirm";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { useRights } from "../workspace/current";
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

/** The ways in which a failed run can be tried again. Draws nothing for any other. */
export function RetryButton({ run, onStarted }: Props) {
  const { canRun } = useRights(run.workspace);
  const isOffered = canRun && isFailure(run.status);
  const { data, refetch } = useQuery({
    queryKey: ["runs", run.id, "prospects"],
    queryFn: () => api.get<Prospects>(`runs/${run.id}/prospects/`),
    enabled: isOffered,
  });
  if (!isOffered || !data) return null;
  const askAgain = () => refetch({ throwOnError: true }).then((reply) => reply.data);
  // Where a retry cannot help, the button also shows that there is a way on.
  const isDeadEnd = !run.retryable && !run.test && run.retries.length === 0;
  return (
    <>
      {data.retry && <Retry askAgain={askAgain} onStarted={onStarted} />}
      {(data.carryOn || isDeadEnd) && (
        <CarryOn run={run} {...data} askAgain={askAgain} onStarted={onStarted} />
      )}
    </>
  );
}

/** Someone else may have tried the run, or published the flow, since the page was opened. */
type Asking = Pick<Props, "onStarted"> & { askAgain: () => Promise<Prospects | undefined> };

/** Retries at once, unless something may happen twice: then the person sees it and decides. */
function Retry({ askAgain, onStarted }: Asking) {
  const [doubted, setDoubted] = useState<Prospect | null>(null);
  const start = ({ runId }: Prospect) => api.post<Run>(`runs/${runId}/retry/`).then(onStarted);
  const retry = useAction({
    async mutationFn() {
      const now = await askAgain();
      if (!now?.retry) throw new Error(`This run cannot be retried now. ${now?.refusal ?? ""}`);
      if (now.retry.doubts.length > 0) setDoubted(now.retry);
      else await start(now.retry);
    },
    onError: toastError,
  });
  return (
    <>
      <Button
        size="xs"
        leftSection={<RotateCcw size={14} />}
        loading={retry.isPending}
        onClick={() => retry.mutate()}
      >
        Retry
      </Button>
      {doubted && (
        <Confirm
          title="This may happen twice"
          verb="Send it again"
          onConfirm={() => start(doubted)}
          onClose={() => setDoubted(null)}
        >
          <Warning doubts={doubted.doubts} />
        </Confirm>
      )}
    </>
  );
}

function CarryOn({ run, carryOn, refusal, askAgain, onStarted }: Props & Prospects & Asking) {
  const [asks, { open, close }] = useDisclosure(false, { onOpen: () => askAgain().catch(toastError) });
  const doubts = carryOn?.doubts ?? [];
  const title = carryOn ? `Carry on with version ${carryOn.version}` : "Carry on";
  const start = () => api.post<Run>(`runs/${run.id}/carry-on/`, { accepted: doubts }).then(onStarted);
  return (
    <>
      <Button
        size="xs"
        variant={carryOn && !run.retryable ? "filled" : "default"}
        leftSection={<FastForward size={14} />}
        onClick={open}
      >
        {title}
      </Button>
      {asks && (
        <Confirm
          title={title}
          verb={carryOn ? (doubts.length > 0 ? "Carry on anyway" : "Carry on") : undefined}
          isHarmless={doubts.length === 0}
          onConfirm={start}
          onClose={close}
        >
          <Text size="sm">
            This runs the same input on a newer version of the flow. Steps that are safe to repeat happen
            again. Any other that has succeeded does not, even if you changed it: its recorded result is used.
          </Text>
          {refusal && (
            <Text size="sm" fw={600}>
              {refusal}
            </Text>
          )}
          {doubts.length > 0 && <Warning doubts={doubts} />}
        </Confirm>
      )}
    </>
  );
}

function Warning({ doubts }: { doubts: Doubt[] }) {
  return (
    <>
      <Text size="sm">Circus may do the following a second time, so check at the other end first.</Text>
      <Doubts doubts={doubts} />
    </>
  );
}
