import { Modal, NativeSelect, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { api } from "../api/client";
import { isJsonObject } from "../api/json";
import type { Json, ValueType } from "../api/types";
import { ValueInput } from "../data/ValueInput";
import { useFlowChoices } from "../ui/Filters";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { useWorkspace } from "../workspace/current";
import { type Entry, ownerOf, SCOPE_CHOICES } from "./entries";

const TYPES: { value: ValueType; label: string }[] = [
  { value: "text", label: "Text" },
  { value: "number", label: "Number" },
  { value: "boolean", label: "Yes or no" },
  { value: "list", label: "List" },
  { value: "object", label: "Fields" },
];

function typeOf(value: Json): ValueType {
  if (Array.isArray(value)) return "list";
  if (isJsonObject(value)) return "object";
  if (typeof value === "boolean") return "boolean";
  return value === null || typeof value === "string" ? "text" : "number";
}

interface Props {
  /** Null to add one. */
  entry: Entry | null;
  onSaved: () => Promise<unknown>;
  onClose: () => void;
}

export function EntryDialog({ entry, onSaved, onClose }: Props) {
  const flows = useFlowChoices();
  const workspaceId = useWorkspace()?.id;
  const [key, setKey] = useInputState("");
  const [scope, setScope] = useInputState("shared");
  const [flowId, setFlowId] = useInputState("");
  const [sessionKey, setSessionKey] = useInputState("");
  const [type, setType] = useState(typeOf(entry?.value ?? null));
  // Each type keeps what was typed for it, so trying another loses nothing.
  const [values, setValues] = useState<{ [_ in ValueType]?: Json }>({ [type]: entry?.value });
  const value = values[type] ?? null;
  const owner = scope === "persist" ? { flowId } : scope === "session" ? { sessionKey } : {};
  const save = useAction({
    mutationFn: () =>
      entry
        ? api.patch(`memory/${entry.id}/`, { value })
        : api.post("memory/", { key, scope, value, workspaceId, ...owner }),
    // A run may have changed the value since the page was read.
    editing: entry
      ? { shown: entry.value, read: () => api.get<Entry>(`memory/${entry.id}/`).then((now) => now.value) }
      : undefined,
    onSuccess: () => onSaved().then(onClose),
  });
  return (
    <Modal opened onClose={onClose} title={entry ? `Edit “${entry.key}”` : "Add a value"} size={560}>
      <Form action={save} verb="Save">
        {entry ? (
          <Text size="sm" c="dimmed">
            {ownerOf(entry)} keeps this. Runs read the new value as soon as you save.
          </Text>
        ) : (
          <>
            <TextInput
              label="Name"
              description="As it is written in the Memory node."
              required
              data-autofocus
              value={key}
              onChange={setKey}
            />
            <NativeSelect label="Kept for" data={SCOPE_CHOICES} value={scope} onChange={setScope} />
            {scope === "persist" && (
              <NativeSelect
                label="Flow"
                required
                data={[{ value: "", label: "Choose a flow" }, ...flows]}
                value={flowId}
                onChange={setFlowId}
              />
            )}
            {scope === "session" && (
              <TextInput label="Session key" required value={sessionKey} onChange={setSessionKey} />
            )}
          </>
        )}
        <NativeSelect
          label="Kind of value"
          data={TYPES}
          value={type}
          onChange={(event) => setType(event.currentTarget.value as ValueType)}
        />
        <ValueInput
          key={type}
          type={type}
          label="Value"
          value={values[type]}
          onChange={(next) => setValues({ ...values, [type]: next })}
        />
      </Form>
    </Modal>
  );
}
