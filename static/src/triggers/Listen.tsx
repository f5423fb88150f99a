import { Button, Group, Loader, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Radio } from "lucide-react";
import { useEffect, useState } from "react";
import { api } from "../api/client";
import type { Json } from "../api/json";
import { updateNode, useEditor } from "../editor/store";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { Address } from "./Address";
import classes from "./Triggers.module.css";

const POLL_MS = 700;
const OUTCOMES = {
  heard: "A call came. Later steps now show its data as their sample.",
  over: "No call came, so Circus has stopped listening.",
};

interface Listener {
  url: string;
  state: "listening" | keyof typeof OUTCOMES;
  payload: Json;
  runId?: string | null;
  refusal: string;
}

/** Waits for the webhook's next call, and pins it to Start. */
export function Listen() {
  const path = useEditor(({ flowId }) => `flows/${flowId}/listener/`);
  const canEdit = useEditor((state) => state.canEdit);
  const [outcome, setOutcome] = useState("");
  const begin = useAction({ mutationFn: () => api.post<Listener>(path), onError: toastError });

  function end(words: string) {
    setOutcome(words);
    begin.reset();
  }

  if (!canEdit) return null;
  if (begin.data) return <Listening path={path} begun={begin.data} onEnd={end} />;
  return (
    <Group gap="xs">
      <Button
        variant="default"
        size="xs"
        leftSection={<Radio size={14} />}
        loading={begin.isPending}
        onClick={() => begin.mutate()}
      >
        Listen for a sample
      </Button>
      <Text size="xs" c="dimmed" role="status" flex={1} miw={180}>
        {outcome || "Build the flow on a real call, before you publish."}
      </Text>
    </Group>
  );
}

function Listening({
  path,
  begun,
  onEnd,
}: {
  path: string;
  begun: Listener;
  onEnd: (words: string) => void;
}) {
  const startId = useEditor((state) => state.openNodeId);
  const { data: listener } = useQuery({
    queryKey: ["listener", path],
    queryFn: () => api.get<Listener>(path),
    initialData: begun,
    gcTime: 0,
    refetchInterval: POLL_MS,
    // The person is in the other service's tab, making it send.
    refetchIntervalInBackground: true,
  });

  useEffect(() => () => void api.delete(path).catch(() => {}), [path]);
  useEffect(() => {
    const { state, payload, runId } = listener;
    if (state === "heard" && startId)
      updateNode(startId, { pin: { port: "next", payload, runIds: runId ? [runId] : undefined } });
    if (state !== "listening") onEnd(OUTCOMES[state]);
  }, [listener, startId, onEnd]);

  return (
    <Stack gap="xs" className={classes.box}>
      <Group gap="xs" wrap="nowrap">
        <Loader size={14} />
        <Text size="sm" fw={560} role="status" flex={1}>
          Listening…
        </Text>
        <Button variant="default" size="compact-xs" onClick={() => onEnd("")}>
          Stop
        </Button>
      </Group>
      <Address
        of="webhook"
        url={listener.url}
        help="Paste it into the other service and make that send something. It stays the same when you publish."
      />
      {listener.refusal && (
        <Text size="xs" c="var(--bad)" role="alert">
          A call was turned away. {listener.refusal}
        </Text>
      )}
    </Stack>
  );
}
