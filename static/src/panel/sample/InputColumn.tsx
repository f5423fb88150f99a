import { Group, NativeSelect, Text } from "@mantine/core";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Unplug } from "lucide-react";
import { api } from "../../api/client";
import type { Page } from "../../api/types";
import { DataView as Data } from "../../data/DataView";
import { useEditor } from "../../editor/store";
import { IconButton } from "../../ui/IconButton";
import { EmptyState, ErrorState, Loading } from "../../ui/States";
import { Column } from "../Column";
import { Cut } from "./Cut";
import { FieldList } from "./FieldList";
import type { Sample, Where } from "./types";

export type Source = Pick<Where, "run" | "step" | "visit">;

interface Props {
  sample: Pick<UseQueryResult<Sample>, "data" | "error" | "refetch">;
  source: Source;
  onSource: (source: Source) => void;
  onShowAll: () => void;
}

const RUNS_OFFERED = 10;

function SourceChoice({ source, onSource }: Pick<Props, "source" | "onSource">) {
  const flowId = useEditor((state) => state.flowId);
  const { data } = useQuery({
    queryKey: ["preview", "runs", flowId],
    queryFn: () =>
      api.get<Page<{ id: string; createdAt: string; message: string | null }>>(`runs/?flow=${flowId}`),
  });
  if (!data?.results.length) return null;
  const time = new Intl.DateTimeFormat(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "numeric",
  });
  const choices = [
    { value: "latest", label: "The last run" },
    { value: "none", label: "Start’s examples" },
    ...data.results.slice(0, RUNS_OFFERED).map(({ id, createdAt, message }) => ({
      value: id,
      label: `${time.format(new Date(createdAt))}: ${message?.slice(0, 40) || "no message"}`,
    })),
  ];
  if (!choices.some(({ value }) => value === source.run))
    choices.push({ value: source.run, label: "The chosen run" });
  return (
    <NativeSelect
      size="xs"
      w={150}
      aria-label="Data from"
      data={choices}
      value={source.run}
      onChange={(event) => onSource({ run: event.currentTarget.value })}
    />
  );
}

function Visits({
  sample: { visit, visits },
  onVisit,
}: {
  sample: Sample;
  onVisit: (visit: number) => void;
}) {
  if (visits < 2) return null;
  // Stepping goes round, so that neither button is ever disabled under the keyboard's focus.
  const step = (by: number) => () => onVisit(((visit - 1 + by + visits) % visits) + 1);
  return (
    <Group gap={2} wrap="nowrap" flex="none">
      <IconButton label="Previous message" icon={ChevronLeft} size={24} onClick={step(-1)} />
      <Text size="xs" aria-live="polite">
        {visit.toLocaleString("en")} of {visits.toLocaleString("en")}
      </Text>
      <IconButton label="Next message" icon={ChevronRight} size={24} onClick={step(1)} />
    </Group>
  );
}

export function InputColumn({ sample, source, onSource, onShowAll }: Props) {
  const { data, error, refetch } = sample;
  return (
    <Column title="Comes in" actions={<SourceChoice source={source} onSource={onSource} />}>
      {error ? (
        <ErrorState error={error} onRetry={refetch} />
      ) : !data ? (
        <Loading what="the sample" />
      ) : data.visits === 0 ? (
        <EmptyState title="Nothing comes in yet" icon={Unplug}>
          {data.obstacle ?? "Wire this node to one that Start leads to, and its fields will appear here."}
        </EmptyState>
      ) : (
        <>
          <Group justify="space-between" gap="xs" wrap="nowrap">
            <Text size="xs" c="dimmed">
              {data.origin}
            </Text>
            <Visits sample={data} onVisit={(visit) => onSource({ ...source, visit })} />
          </Group>
          <Data
            label="Incoming data"
            value={data.input}
            height="100%"
            firstView={{ name: "Fields", content: <FieldList /> }}
          />
          {data.isCut && <Cut onShowAll={onShowAll} />}
        </>
      )}
    </Column>
  );
}
