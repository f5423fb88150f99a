import { Button, Group, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { lazy } from "react";
import { api } from "../api/client";
import { Boundary } from "../ui/Boundary";
import { ErrorState } from "../ui/States";
import type { AlertRule } from "./types";

const AlertRuleDialog = lazy(() => import("./AlertRuleDialog"));

type Props = { flowId: string; workspaceId?: never } | { workspaceId: number; flowId?: never };

/** Says where a flow's or a workspace's alerts go, and lets an editor change that. */
export function AlertSettings({ flowId, workspaceId }: Props) {
  const path = `${flowId ? `flows/${flowId}` : `workspaces/${workspaceId}`}/alert-rule/`;
  const { data, error, refetch } = useQuery({
    queryKey: ["alert rule", path],
    queryFn: () => api.get<AlertRule>(path),
  });
  const [isChanging, { open, close }] = useDisclosure();
  if (!data) return error && <ErrorState error={error} onRetry={refetch} />;
  return (
    <Group justify="space-between" align="flex-start" gap="xs">
      <Text size="sm" flex="1 1 280px" style={{ overflowWrap: "anywhere" }}>
        {data.summary}{" "}
        <Text span inherit c="dimmed">
          {!data.mayChange && "An editor can change this."}
        </Text>
      </Text>
      {data.mayChange && (
        <Button size="xs" variant="default" onClick={open}>
          {data.sends || flowId ? "Change alerts" : "Send by mail or chat"}
        </Button>
      )}
      <Boundary closeDialog={close}>
        {isChanging && <AlertRuleDialog path={path} saved={data} isOfFlow={!!flowId} onClose={close} />}
      </Boundary>
    </Group>
  );
}
