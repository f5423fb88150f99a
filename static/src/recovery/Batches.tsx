import { Anchor, Button, Progress, ScrollArea, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Check, Hourglass, TriangleAlert, X } from "lucide-react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import type { Page } from "../api/types";
import { counted } from "../data/values";
import { Confirm } from "../ui/Confirm";
import { IconButton } from "../ui/IconButton";
import { Moment } from "../ui/Moment";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { usePages } from "../ui/usePages";
import { Card } from "./Card";
import { Doubts } from "./Doubts";
import classes from "./Recovery.module.css";
import type { Batch, Doubt } from "./types";

const POLL_MS = 1000;
/** Adding up a large batch is costly, and watching it must not slow it down. */
const POLL_MS_A_RUN = 0.05;
const MOST_SHOWN = 5;
const WORDS = {
  retry: ["Retrying", "Retried"],
  carry_on: ["Carrying on", "Carried on"],
  cancel: ["Cancelling", "Cancelled"],
};

const isBusy = ({ finished, progress }: Batch) => !finished || progress.going > 0;
const reload = () => queryClient.invalidateQueries({ queryKey: ["batches"] });

/** The person's own retries and cancellations in bulk, until they dismiss them. */
export function Batches() {
  const { data } = useQuery({
    queryKey: ["batches"],
    queryFn: () => api.get<Page<Batch>>(`batches/?limit=${MOST_SHOWN}`),
    refetchInterval({ state }) {
      const busy = state.data?.results.find(isBusy);
      return busy ? POLL_MS + busy.progress.total * POLL_MS_A_RUN : false;
    },
  });
  if (!data?.results.length) return null;
  return (
    <ul className={classes.cards} aria-label="Work in bulk">
      {data.results.map((batch) => (
        <BatchCard key={batch.id} batch={batch} />
      ))}
    </ul>
  );
}

function BatchCard({ batch }: { batch: Batch }) {
  const { total, pending, done, doubtful, going, succeeded, failed, leftOut } = batch.progress;
  const [reviews, { open, close }] = useDisclosure();
  const end = useAction({
    mutationFn: () =>
      batch.finished ? api.delete(`batches/${batch.id}/`) : api.post(`batches/${batch.id}/stop/`),
    onSuccess: reload,
    onError: toastError,
  });
  const [doing, did] = WORDS[batch.action];
  const share = `${done === total ? "" : `${done.toLocaleString("en")} of `}${counted(total, "run")}`;
  const tally = Object.entries({ "to go": pending, "under way": going, succeeded, "failed again": failed });
  const look = isBusy(batch)
    ? ({ icon: Hourglass, tone: "info" } as const)
    : doubtful + failed > 0
      ? ({ icon: TriangleAlert, tone: "warn" } as const)
      : ({ icon: Check, tone: done > 0 ? "good" : "muted" } as const);
  const actions = batch.finished ? (
    <>
      {doubtful > 0 && (
        <Button size="xs" onClick={open}>
          Look and decide
        </Button>
      )}
      <IconButton label="Dismiss" icon={X} onClick={() => end.mutate()} />
    </>
  ) : (
    <Button size="xs" variant="default" loading={end.isPending} onClick={() => end.mutate()}>
      Stop
    </Button>
  );
  return (
    <Card
      title={batch.finished ? `${did} ${share}` : `${doing} ${counted(total, "run")}`}
      {...look}
      actions={actions}
    >
      {isBusy(batch) && (
        <Progress
          my={4}
          aria-label="Progress"
          value={(100 * (total - pending - going)) / Math.max(total, 1)}
        />
      )}
      {doubtful > 0 && (
        <Text size="sm">{counted(doubtful, "run")} set aside, because something may happen twice.</Text>
      )}
      {leftOut.map(({ reason, count }) => (
        <Text key={reason} size="sm" c="dimmed">
          {count.toLocaleString("en")} left out: {reason}
        </Text>
      ))}
      <div className={classes.facts}>
        {tally.map(
          ([what, count]) => count > 0 && <span key={what}>{`${count.toLocaleString("en")} ${what}`}</span>,
        )}
        <Moment at={batch.createdAt} />
      </div>
      {reviews && <Review batch={batch} onClose={close} />}
    </Card>
  );
}

function Review({ batch, onClose }: { batch: Batch; onClose: () => void }) {
  type Row = { runId: string; message: string; doubts: Doubt[] };
  const { rows, notice, more } = usePages<Row>("doubts", `batches/${batch.id}/doubts/`);
  return (
    <Confirm
      title="This may happen twice"
      verb={rows && `Go ahead with ${counted(batch.progress.doubtful, "run")}`}
      onConfirm={() => api.post(`batches/${batch.id}/accept/`).then(reload)}
      onClose={onClose}
    >
      <Text size="sm">
        Going ahead may do each of these again, so check at the other end first. To decide about one run
        alone, open it.
      </Text>
      {notice}
      <ScrollArea.Autosize mah="45vh" type="auto">
        <Stack gap="sm">
          {rows?.map(({ runId, message, doubts }) => (
            <div key={runId}>
              <Anchor href={`/runs/${runId}/`} target="_blank" size="sm" underline="always">
                {message}
              </Anchor>
              <Doubts doubts={doubts} />
            </div>
          ))}
        </Stack>
        {more}
      </ScrollArea.Autosize>
    </Confirm>
  );
}
