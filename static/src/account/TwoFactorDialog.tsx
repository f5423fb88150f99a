import { Code, Image, Modal, PasswordInput, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { api } from "../api/client";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { ShownOnce } from "./ShownOnce";
import { type Me, refreshMe } from "./useMe";

const WISHES = {
  on: { title: "Set up two-factor sign-in", verb: "Switch on", path: "me/two-factor/" },
  off: { title: "Switch off two-factor sign-in", verb: "Switch off", path: "me/two-factor/off/" },
  codes: {
    title: "New recovery codes",
    verb: "Replace the old codes",
    path: "me/two-factor/recovery-codes/",
  },
};

export type Wish = keyof typeof WISHES;

interface Props {
  me: Me;
  wish: Wish;
  onChanged: () => void;
  onClose: () => void;
}

export function TwoFactorDialog({ me, wish, onChanged, onClose }: Props) {
  const { title, verb, path } = WISHES[wish];
  const [currentPassword, setPassword] = useInputState("");
  const [code, setCode] = useInputState("");
  const begin = useAction({
    mutationFn: () =>
      api.post<{ secret: string; picture: string }>("me/two-factor/setup/", { currentPassword }),
    onError: refreshMe,
  });
  const finish = useAction({
    mutationFn: () => api.post<{ recoveryCodes: string[] } | null>(path, { code }),
    onSuccess(reply) {
      onChanged();
      if (!reply) onClose();
    },
  });

  return (
    <Modal opened onClose={onClose} title={title} size={480} closeOnClickOutside={false}>
      {finish.data ? (
        <ShownOnce
          label="Your recovery codes"
          description="If you lose your phone, each signs you in once. Keep them somewhere safe: they are shown only now."
          secret={finish.data.recoveryCodes.join("\n")}
          onClose={onClose}
        />
      ) : wish === "on" && !begin.data ? (
        <Form action={begin} verb="Continue">
          <Text size="sm">
            You need an authenticator app on your phone, or a password manager that makes codes.
          </Text>
          {me.needsCurrentPassword && (
            <PasswordInput
              label="Your password"
              autoComplete="current-password"
              required
              data-autofocus
              value={currentPassword}
              onChange={setPassword}
            />
          )}
        </Form>
      ) : (
        <Form action={finish} verb={verb}>
          {begin.data && (
            <>
              <Text size="sm">Scan this with the app.</Text>
              <Image
                src={begin.data.picture}
                alt="The code to scan"
                w={200}
                h={200}
                mx="auto"
                bg="white"
                radius="md"
              />
              <Text size="sm" style={{ overflowWrap: "anywhere" }}>
                Or type this key into it: <Code>{begin.data.secret}</Code>
              </Text>
            </>
          )}
          <TextInput
            label="The code that the app shows"
            description={wish !== "on" && "A recovery code works too."}
            autoComplete="one-time-code"
            inputMode="numeric"
            required
            autoFocus
            data-autofocus
            value={code}
            onChange={setCode}
          />
        </Form>
      )}
    </Modal>
  );
}
