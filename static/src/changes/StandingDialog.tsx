import { Alert, List, NativeSelect, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { listed } from "../data/values";
import { Confirm } from "../ui/Confirm";
import { toast } from "../ui/toast";
import { changeStanding, type Standing, useOtherWorkspaces, useStanding } from "./standing";
import type { Asked } from "./useFlowActions";

interface Props {
  flow: Pick<Standing, "id" | "name" | "workspace">;
  onClose: () => void;
}

function Callers({ flowId, consequence }: { flowId: string; consequence: string }) {
  const names = useStanding(flowId).data?.callers.map(({ name }) => `“${name}”`) ?? [];
  if (!names.length) return null;
  return (
    <Alert color="yellow" p="sm" icon={<TriangleAlert size={17} />}>
      It is a sub flow of {listed(names)}. {consequence}
    </Alert>
  );
}

function MoveDialog({ flow, onClose }: Props) {
  const others = useOtherWorkspaces(flow.workspace);
  const [workspace, setWorkspace] = useState(others[0]?.id);
  async function move() {
    const moved = await api.post<Standing>(`flows/${flow.id}/move/`, { workspace });
    queryClient.removeQueries({ queryKey: ["flows"] });
    toast(moved.version ? "The flow has moved." : "The flow has moved. Fix any problems, then publish it.");
    navigate(`/flows/${moved.id}/`);
  }
  return (
    <Confirm title={`Move “${flow.name}”?`} verb="Move flow" onConfirm={move} onClose={onClose}>
      <NativeSelect
        label="To the workspace"
        data={others.map(({ id, name }) => ({ value: `${id}`, label: name }))}
        value={workspace}
        onChange={(event) => setWorkspace(Number(event.currentTarget.value))}
      />
      <List size="sm" spacing={4}>
        <List.Item>Its versions, its own memory and its webhook and form addresses go with it.</List.Item>
        <List.Item>
          Connections, tables, hidden values and sub flows stay here. If it uses any, it is paused until you
          have chosen new ones and published it.
        </List.Item>
        <List.Item>Its past runs, tests and alerts stay here too, in the archive.</List.Item>
      </List>
      <Callers
        flowId={flow.id}
        consequence="It cannot move until each of those is moved, archived or published without it."
      />
    </Confirm>
  );
}

export default function StandingDialog({ flow, asked, onClose }: Props & { asked: Asked }) {
  if (asked === "move") return <MoveDialog flow={flow} onClose={onClose} />;
  const verb = asked === "pause" ? "Pause" : "Archive";
  return (
    <Confirm
      title={`${verb} “${flow.name}”?`}
      verb={`${verb} flow`}
      onConfirm={() => changeStanding(flow.id, asked)}
      onClose={onClose}
    >
      <Text size="sm">
        {asked === "pause"
          ? "Until you resume it, its form and webhook turn callers away, scheduled times are passed over, and new mail waits."
          : "It stops starting runs and leaves the list of flows. Its versions and runs are kept, and you can bring it back."}{" "}
        Runs under way go on.
      </Text>
      <Callers
        flowId={flow.id}
        consequence={
          asked === "pause"
            ? "There, the step that runs it will fail."
            : "It cannot be archived until each of those is archived or published without it."
        }
      />
    </Confirm>
  );
}
