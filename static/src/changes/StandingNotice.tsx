import { Alert, Button, Group } from "@mantine/core";
import { Archive, Pause } from "lucide-react";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { useRights } from "../workspace/current";
import { changeStanding, useStanding } from "./standing";

/** Says that a flow is paused or archived, and offers the way back. */
export function StandingNotice({ flowId }: { flowId: string }) {
  const flow = useStanding(flowId).data;
  const { canRun, canEdit } = useRights(flow?.workspace);
  const undoing = useAction({
    mutationFn: () => changeStanding(flowId, flow?.archived ? "unarchive" : "resume"),
    onError: toastError,
  });
  if (!flow?.paused) return null;
  const Icon = flow.archived ? Archive : Pause;
  return (
    <Alert
      color="yellow"
      role="status"
      py={8}
      radius={0}
      flex="none"
      icon={<Icon size={16} />}
      styles={{ icon: { alignSelf: "center" } }}
    >
      <Group gap="xs">
        This flow is {flow.archived ? "archived" : "paused"}. Nothing but a test starts a run.
        {(flow.archived ? canEdit : canRun) && (
          <Button
            size="compact-sm"
            variant="default"
            loading={undoing.isPending}
            onClick={() => undoing.mutate()}
          >
            {flow.archived ? "Bring it back" : "Resume"}
          </Button>
        )}
      </Group>
    </Alert>
  );
}
