import { Modal, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { refreshMe, type Workspace } from "../account/useMe";
import { api } from "../api/client";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { switchWorkspace } from "./current";

/** Renames the workspace, or without one makes a new one. */
export function NameDialog({ workspace, onClose }: { workspace?: Workspace; onClose: () => void }) {
  const [name, setName] = useInputState(workspace?.name ?? "");
  const save = useAction({
    mutationFn: () =>
      workspace
        ? api.patch<Workspace>(`workspaces/${workspace.id}/`, { name })
        : api.post<Workspace>("workspaces/", { name }),
    async onSuccess({ id }) {
      await refreshMe();
      switchWorkspace(id);
      onClose();
    },
  });
  return (
    <Modal opened onClose={onClose} title={workspace ? "Rename the workspace" : "New workspace"} size={480}>
      <Form action={save} verb={workspace ? "Save name" : "Make workspace"}>
        <TextInput
          label="Name"
          description={
            !workspace && "It has its own people, flows, tables, connections and memory. You will own it."
          }
          placeholder="Finance"
          required
          maxLength={150}
          data-autofocus
          value={name}
          onChange={setName}
        />
      </Form>
    </Modal>
  );
}
