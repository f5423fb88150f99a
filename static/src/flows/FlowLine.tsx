import { ActionIcon, Badge, Menu, Text, Tooltip } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChartColumn, Copy, Download, Ellipsis, History, Play, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api } from "../api/client";
import { createCopy, download } from "../api/flows";
import { queryClient } from "../api/queries";
import type { Flow, FlowRow } from "../api/types";
import { useFlowActions } from "../changes/useFlowActions";
import { RunDialog } from "../runs/RunDialog";
import type { Run, RunRequest } from "../runs/types";
import { Confirm } from "../ui/Confirm";
import { IconButton } from "../ui/IconButton";
import { Moment } from "../ui/Moment";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { useRights } from "../workspace/current";
import classes from "./Flows.module.css";

async function deleteFlow({ id }: FlowRow): Promise<void> {
  await api.delete(`flows/${id}/`);
  await queryClient.invalidateQueries({ queryKey: ["flows"] });
}

async function runPublished(
  { id }: FlowRow,
  request: RunRequest,
  headers: Record<string, string>,
): Promise<void> {
  const run = await api.post<Run>(`flows/${id}/runs/`, request, { headers });
  navigate(`/runs/${run.id}/`);
}

function stateOf({ archived, paused, version }: FlowRow): [color: string, words: string] {
  if (archived) return ["gray", "Archived"];
  if (paused) return ["yellow", "Paused"];
  return version ? ["green", `Published, version ${version}`] : ["gray", "Draft"];
}

export function FlowLine({ flow }: { flow: FlowRow }) {
  const [asking, { open, close }] = useDisclosure();
  const [running, runDialog] = useDisclosure();
  const copy = useAction({
    mutationFn: () => api.get<Flow>(`flows/${flow.id}/`).then(createCopy),
    onError: toastError,
  });
  const { canRun } = useRights(flow.workspace);
  const { links, actions, dialog } = useFlowActions(flow);
  const [color, state] = stateOf(flow);
  return (
    <li className={classes.line}>
      <Link href={`/flows/${flow.id}/`}>
        <strong>{flow.name}</strong>
        <span>
          Changed <Moment at={flow.updatedAt} />
          {flow.description && ` · ${flow.description}`}
        </span>
      </Link>
      <Badge color={color} flex="none">
        {state}
      </Badge>
      <Tooltip label="Overview">
        <ActionIcon
          component={Link}
          href={`/flows/${flow.id}/overview/`}
          aria-label={`Overview of ${flow.name}`}
          variant="subtle"
          color="gray"
          size={32}
          visibleFrom="xs"
        >
          <ChartColumn size={17} />
        </ActionIcon>
      </Tooltip>
      <Menu position="bottom-end">
        <Menu.Target>
          <IconButton label={`More for ${flow.name}`} icon={Ellipsis} />
        </Menu.Target>
        <Menu.Dropdown>
          {canRun && flow.version && !flow.paused && (
            <Menu.Item leftSection={<Play size={15} />} onClick={runDialog.open}>
              Run version {flow.version}
            </Menu.Item>
          )}
          <Menu.Item component={Link} href={`/runs/?flow=${flow.id}`} leftSection={<History size={15} />}>
            See its runs
          </Menu.Item>
          {links}
          <Menu.Divider />
          {flow.canEdit && (
            <Menu.Item leftSection={<Copy size={15} />} onClick={() => copy.mutate()}>
              Make a copy
            </Menu.Item>
          )}
          <Menu.Item leftSection={<Download size={15} />} onClick={() => download(flow.id).catch(toastError)}>
            Export, without secrets
          </Menu.Item>
          {actions}
          {flow.canEdit && (
            <Menu.Item c="red" leftSection={<Trash2 size={15} />} onClick={open}>
              Delete
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {dialog}
      {running && (
        <RunDialog
          flowId={flow.id}
          opened
          title={`Run “${flow.name}”`}
          fields={flow.fields}
          onRun={(request, headers) => runPublished(flow, request, headers)}
          onClose={runDialog.close}
        />
      )}
      {asking && (
        <Confirm
          title={`Delete “${flow.name}”?`}
          verb="Delete flow"
          onConfirm={() => deleteFlow(flow)}
          onClose={close}
        >
          <Text size="sm">
            Its versions, its runs and its webhook address go with it. This cannot be undone.
          </Text>
        </Confirm>
      )}
    </li>
  );
}
