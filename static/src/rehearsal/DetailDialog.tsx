import { Button, Group, Modal, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { useMemo, useState } from "react";
import { api } from "../api/client";
import type { Flow } from "../api/types";
import { FlowView } from "../canvas/FlowView";
import { DataView as Data } from "../data/DataView";
import { counted } from "../data/values";
import { StatusBadge } from "../runs/StatusBadge";
import { Awaited } from "../ui/States";
import { Call } from "./Call";
import { KeepAsTest } from "./KeepAsTest";
import { type Detail, type RehearsedEnding, type Subject, useDetail } from "./queries";
import classes from "./Rehearsal.module.css";

function Side({ title, ending }: { title: string; ending: RehearsedEnding | null }) {
  return (
    <Stack gap={8} component="section" aria-label={title} className={classes.side}>
      <Group justify="space-between">
        <Title order={3}>{title}</Title>
        {ending && <StatusBadge status={ending.status} />}
      </Group>
      <Text size="sm">
        {ending?.message ?? "How it would end depends on an answer that was never recorded."}
      </Text>
      {ending && ending.output !== null && (
        <Data value={ending.output} label={`Output: ${title}`} height={200} />
      )}
    </Stack>
  );
}

function Path({ flowId, detail: { sent, after, calls } }: { flowId: string; detail: Detail }) {
  const {
    data: draft,
    error,
    refetch,
  } = useQuery({
    queryKey: ["rehearsed", flowId],
    queryFn: () => api.get<Flow>(`flows/${flowId}/`),
    gcTime: 0,
  });
  const stuckAt = after ? undefined : calls.findLast(({ kind }) => kind === "new")?.nodeId;
  const [nodeId, select] = useState(stuckAt ?? null);
  const progress = useMemo(() => ({ sent, active: [], loops: {} }), [sent]);
  return (
    <div className={classes.canvas}>
      {!draft && <Awaited what="the draft" error={error} onRetry={refetch} />}
      {draft && (
        <FlowView
          file={draft}
          cards={draft.cards}
          progress={progress}
          ending={after}
          selectedNodeId={nodeId}
          onSelect={select}
        />
      )}
    </div>
  );
}

function Told({ flowId, detail }: { flowId: string; detail: Detail }) {
  const { sentence, before, after, calls, callCount } = detail;
  if (!before) return <Text size="sm">{sentence}</Text>;
  return (
    <>
      <Text size="sm">{sentence} The canvas shows its way through the draft.</Text>
      <Path flowId={flowId} detail={detail} />
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Side title="As it was" ending={before} />
        <Side title="With the draft" ending={after} />
      </SimpleGrid>
      {callCount > 0 && <Title order={3}>Calls that would differ</Title>}
      {calls.map((call, index) => (
        <Call key={index} call={call} />
      ))}
      {callCount > calls.length && (
        <Text size="sm" c="dimmed">
          And {counted(callCount - calls.length, "more call")}.
        </Text>
      )}
    </>
  );
}

interface Props {
  flowId: string;
  subject: Subject;
  onClose: () => void;
}

export default function DetailDialog({ flowId, subject, onClose }: Props) {
  const { data: detail, error, refetch } = useDetail(flowId, subject);
  return (
    <Modal
      opened
      onClose={onClose}
      title={"runId" in subject ? "One run, rehearsed" : "One test, rehearsed"}
      size={1080}
    >
      <Stack style={{ overflowWrap: "anywhere" }}>
        {detail ? (
          <Told flowId={flowId} detail={detail} />
        ) : (
          <Awaited what="the rehearsal" error={error} onRetry={refetch} />
        )}
        {"runId" in subject && (
          <Group gap="xs" justify="flex-end">
            <KeepAsTest flowId={flowId} runId={subject.runId} />
            <Button
              size="xs"
              variant="default"
              component="a"
              href={`/runs/${subject.runId}/`}
              target="_blank"
              leftSection={<ExternalLink size={14} />}
            >
              Open the real run
            </Button>
          </Group>
        )}
      </Stack>
    </Modal>
  );
}
