import { Button, Group, Menu, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ChevronDown, FastForward, Hand } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { counted } from "../data/values";
import { Confirm } from "../ui/Confirm";
import { Awaited } from "../ui/States";
import { useRights } from "../workspace/current";

const ACTIONS = {
  carry_on: {
    verb: "Carry on",
    Icon: FastForward,
    hint: "Failed runs: do what is left",
    effect:
      "Each does what it has left, on the version that is published now. What is done is not done again. Where something may happen twice, Circus sets the run aside and asks you.",
    none: "None of these runs has failed, or a later try of each has succeeded.",
  },
  cancel: {
    verb: "Cancel",
    Icon: Hand,
    hint: "Runs that have not ended",
    effect: "Each ends at once, with its sub flows. What it has already sent stays sent.",
    none: "All of these runs have ended.",
  },
};

type Action = keyof typeof ACTIONS;

interface Props {
  /** The list's query string. */
  query: string;
  /** If there are any, these are taken instead of all that the query matches. */
  runIds?: string[];
  onStarted?: () => void;
}

export function BulkActions({ query, runIds = [], onStarted }: Props) {
  const [action, setAction] = useState<Action | null>(null);
  if (!useRights().canRun) return null;
  const which = runIds.length > 0 ? { runIds } : { filter: Object.fromEntries(new URLSearchParams(query)) };
  return (
    <Group gap="xs">
      <Menu position="bottom-end">
        <Menu.Target>
          <Button
            size="xs"
            variant={runIds.length > 0 ? "filled" : "default"}
            rightSection={<ChevronDown size={14} />}
          >
            Carry on or cancel {runIds.length > 0 ? `${runIds.length} selected` : "all"}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {Object.entries(ACTIONS).map(([name, { verb, Icon, hint }]) => (
            <Menu.Item key={name} leftSection={<Icon size={16} />} onClick={() => setAction(name as Action)}>
              {verb}
              <Text size="xs" c="dimmed">
                {hint}
              </Text>
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {action && (
        <BulkDialog request={{ action, ...which }} onStarted={onStarted} onClose={() => setAction(null)} />
      )}
    </Group>
  );
}

interface DialogProps {
  request: { action: Action; runIds?: string[]; filter?: Record<string, string> };
  onStarted?: () => void;
  onClose: () => void;
}

function BulkDialog({ request, onStarted, onClose }: DialogProps) {
  const { verb, effect, none } = ACTIONS[request.action];
  const { data, error, refetch } = useQuery({
    queryKey: ["batch size", request],
    queryFn: () => api.post<{ count: number; countedAt: string }>("batches/size/", request),
    gcTime: 0,
  });
  async function begin() {
    // Runs that have begun since the count are not among those that the button names.
    const { filter } = request;
    const isClosed = data && filter?.until && new Date(filter.until) < new Date(data.countedAt);
    await api.post(
      "batches/",
      isClosed ? request : { ...request, filter: filter && { ...filter, until: data?.countedAt } },
    );
    await queryClient.invalidateQueries({ queryKey: ["batches"] });
    onStarted?.();
  }
  const among = request.runIds ? "those you selected" : "all that match, shown or not";
  return (
    <Confirm
      title={`${verb} runs`}
      verb={data?.count ? `${verb} ${counted(data.count, "run")}` : undefined}
      isHarmless={request.action !== "cancel"}
      onConfirm={begin}
      onClose={onClose}
    >
      {!data && <Awaited error={error} onRetry={refetch} />}
      {data && <Text size="sm">{data.count > 0 ? effect : none}</Text>}
      {Boolean(data?.count) && (
        <Text size="sm" c="dimmed">
          Taken from {among}. You can leave this page while it goes on.
        </Text>
      )}
    </Confirm>
  );
}
