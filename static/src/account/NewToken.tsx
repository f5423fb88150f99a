import { Modal, NativeSelect, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { api } from "../api/client";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { ShownOnce } from "./ShownOnce";

const LIFETIMES = [
  { value: "30", label: "After 30 days" },
  { value: "90", label: "After 90 days" },
  { value: "365", label: "After a year" },
  { value: "", label: "Never" },
];

export function NewToken({ onMade, onClose }: { onMade: () => void; onClose: () => void }) {
  const [name, setName] = useInputState("");
  const [days, setDays] = useInputState("365");
  const make = useAction({
    mutationFn: () => api.post<{ token: string }>("tokens/", { name, lifetimeDays: Number(days) || null }),
    onSuccess: () => onMade(),
  });
  return (
    <Modal opened onClose={onClose} title="New API token" size={540} closeOnClickOutside={!make.data}>
      {make.data ? (
        <ShownOnce
          label="Your new token"
          description="Copy it now. It is shown only this once."
          secret={make.data.token}
          onClose={onClose}
        />
      ) : (
        <Form action={make} verb="Make token">
          <TextInput
            label="What is it for?"
            placeholder="Web shop"
            required
            data-autofocus
            value={name}
            onChange={setName}
          />
          <NativeSelect label="Expires" data={LIFETIMES} value={days} onChange={setDays} />
        </Form>
      )}
    </Modal>
  );
}
