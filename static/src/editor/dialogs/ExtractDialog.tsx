import { Modal, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api } from "../../api/client";
import { queryClient } from "../../api/queries";
import type { FlowFile } from "../../api/types";
import { Form } from "../../ui/Form";
import { toast } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { withRoomFor } from "../editing/placing";
import { described, edit, showNode, useEditor } from "../store";

async function extract(name: string): Promise<void> {
  const { flowId, file, selection } = useEditor.getState();
  const made = await api.post<{ file: FlowFile; nodeId: string }>(`flows/${flowId}/extract/`, {
    file,
    name,
    nodeIds: selection,
  });
  queryClient.invalidateQueries({ queryKey: ["flows"] });
  if (useEditor.getState().file !== file)
    throw new Error(`“${name}” was made, but this flow changed meanwhile. Add a Sub Flow node to use it.`);
  const known = new Set(file.nodes.map((node) => node.nodeId));
  const added = made.file.nodes.map((node) => node.nodeId).filter((nodeId) => !known.has(nodeId));
  edit(() => withRoomFor({ ...described(), file: made.file }, added));
  showNode(made.nodeId, { focus: true });
  toast(`“${name}” is published, and this flow now runs it.`);
}

export function ExtractDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const extracting = useAction({ mutationFn: () => extract(name), onSuccess: onClose });
  return (
    <Modal opened onClose={onClose} title="Turn into a sub flow">
      <Form action={extracting} verb="Make the sub flow">
        <Text size="sm" c="dimmed">
          The selected nodes move to a new flow, which other flows can use too. One node here takes their
          place. A Stop that ends one of their side routes moves with them.
        </Text>
        <TextInput
          data-autofocus
          required
          label="Name of the new flow"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Form>
    </Modal>
  );
}
