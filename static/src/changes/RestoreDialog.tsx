import { Button, Group, Modal, Text } from "@mantine/core";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { Form } from "../ui/Form";
import { toast } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { ChangeList } from "./ChangeList";
import { DRAFT, nameOf, useComparison } from "./queries";
import type { Standing } from "./standing";

interface Props {
  flow: Standing;
  versionKey: string;
  /** Then publishing is the point, and so what Enter does. */
  isRollback?: boolean;
  onClose: () => void;
}

const reload = () =>
  Promise.all(["flows", "versions"].map((key) => queryClient.invalidateQueries({ queryKey: [key] })));

export function RestoreDialog({ flow, versionKey, isRollback = false, onClose }: Props) {
  const [replacing] = useState(flow.version);
  const changes = useComparison(flow.id, versionKey, String(replacing ?? DRAFT)).data?.changes;
  const restoring = useAction({
    mutationFn: (publish: boolean) =>
      api.post<Standing>(`flows/${flow.id}/versions/${versionKey}/restore/`, {
        publish,
        replacing: replacing ?? 0,
      }),
    onError: reload,
    async onSuccess({ version }, publish) {
      await reload();
      toast(`Restored ${nameOf(versionKey)}${publish ? `, and published it as version ${version}` : ""}.`);
      navigate(`/flows/${flow.id}/${publish ? `versions/?version=${version}` : ""}`);
      onClose();
    },
  });
  const button = (text: string, publish: boolean) =>
    publish === isRollback ? (
      <Button type="submit" loading={restoring.isPending} data-autofocus>
        {text}
      </Button>
    ) : (
      <Button variant="default" disabled={restoring.isPending} onClick={() => restoring.mutate(publish)}>
        {text}
      </Button>
    );
  const buttons = (
    <Group ml="auto">
      {button("Restore as the draft", false)}
      {button("Restore and publish", true)}
    </Group>
  );
  const title = `${isRollback ? "Roll back to" : "Restore"} ${nameOf(versionKey)}?`;
  return (
    <Modal opened onClose={onClose} title={title} size={640}>
      <Form action={{ error: restoring.error, mutate: () => restoring.mutate(isRollback) }} buttons={buttons}>
        <Text size="sm">
          It takes the place of the draft. Any unpublished changes are set aside in the list of versions, and
          can be restored in their turn.
        </Text>
        {changes && changes.length > 0 && (
          <>
            <Text size="sm" fw={600} mb={-8}>
              Publishing it changes this
            </Text>
            <ChangeList changes={changes.map((change) => ({ ...change, by: [] }))} />
          </>
        )}
      </Form>
    </Modal>
  );
}
