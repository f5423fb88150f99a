import { Button } from "@mantine/core";
import { Check } from "lucide-react";
import { ApiError, api } from "../../api/client";
import { queryClient } from "../../api/queries";
import type { Flow } from "../../api/types";
import PublishDialog, { type Publishing } from "../../changes/PublishDialog";
import { toastError } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { isReadyTo } from "../running";
import { showDialog, useEditor } from "../store";

async function publish(publishing: Publishing): Promise<void> {
  const { flowId } = useEditor.getState();
  const { version } = await api.post<Pick<Flow, "version">>(`flows/${flowId}/publish/`, publishing);
  if (useEditor.getState().flowId === flowId)
    useEditor.setState({ version, unpublishedChanges: false, dialog: "published" });
  queryClient.invalidateQueries({ queryKey: ["flows"] });
}

/** A first version has nothing to be compared with, so it is published at once, unless a test objects. */
async function begin(): Promise<void> {
  if (!(await isReadyTo("publish"))) return;
  const { unpublishedChanges, version } = useEditor.getState();
  if (!unpublishedChanges || version) return showDialog(unpublishedChanges ? "publish" : "published");
  await publish({}).catch((error) => {
    if (!(error instanceof ApiError && error.body.tests)) throw error;
    showDialog("publish");
  });
}

export function PublishReview({ onClose }: { onClose: () => void }) {
  return <PublishDialog flowId={useEditor((state) => state.flowId)} onPublish={publish} onClose={onClose} />;
}

export function PublishButton() {
  const version = useEditor((state) => state.version);
  const upToDate = useEditor((state) => !state.unpublishedChanges);
  const publishing = useAction({ mutationFn: begin, onError: toastError });
  return (
    <Button
      variant="default"
      size="xs"
      h={32}
      fz="sm"
      loading={publishing.isPending}
      leftSection={upToDate && <Check size={14} />}
      onClick={() => publishing.mutate()}
    >
      {upToDate ? "Published" : version ? "Publish changes" : "Publish"}
    </Button>
  );
}
