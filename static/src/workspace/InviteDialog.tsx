import { Modal, Radio, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { ShownOnce } from "../account/ShownOnce";
import { api } from "../api/client";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { ROLES } from "./roles";

interface Props {
  path: string;
  onMade: () => void;
  onClose: () => void;
}

export function InviteDialog({ path, onMade, onClose }: Props) {
  const [email, setEmail] = useInputState("");
  const [role, setRole] = useInputState("viewer");
  const invite = useAction({
    mutationFn: () => api.post<{ link: string }>(path, { email, role }),
    onSuccess: () => onMade(),
  });
  return (
    <Modal opened onClose={onClose} title="Invite someone" size={540} closeOnClickOutside={!invite.data}>
      {invite.data ? (
        <ShownOnce
          label="Invitation link"
          description={`Send it to ${email} yourself, and to nobody else. It is shown only this once.`}
          secret={invite.data.link}
          onClose={onClose}
        />
      ) : (
        <Form action={invite} verb="Make the link">
          <TextInput
            type="email"
            label="Their email"
            required
            data-autofocus
            value={email}
            onChange={setEmail}
          />
          <Radio.Group label="Role" value={role} onChange={setRole}>
            <Stack gap="xs" mt={6}>
              {Object.entries(ROLES).map(([value, { label, can }]) => (
                <Radio key={value} value={value} label={label} description={can} />
              ))}
            </Stack>
          </Radio.Group>
        </Form>
      )}
    </Modal>
  );
}
