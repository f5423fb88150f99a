import { Button, PasswordInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { Form } from "../ui/Form";
import { toast } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { Section } from "./Section";
import { type Me, refreshMe } from "./useMe";

export function Password({ me }: { me: Me }) {
  const [currentPassword, setCurrent] = useInputState("");
  const [newPassword, setNew] = useInputState("");
  const change = useAction({
    mutationFn: () => api.post("me/password/", { currentPassword, newPassword }),
    onSuccess() {
      setCurrent("");
      setNew("");
      toast("Your password is changed.");
    },
    onSettled: () => Promise.all([refreshMe(), queryClient.invalidateQueries({ queryKey: ["tokens"] })]),
  });
  const button = (
    <Button type="submit" variant="default" loading={change.isPending}>
      {me.needsCurrentPassword ? "Change password" : "Set password"}
    </Button>
  );
  const shared = { maw: 380, required: true, withAsterisk: false };
  return (
    <Section
      title="Password"
      lead={
        me.resetsPassword
          ? "A new password signs you out everywhere else and revokes your API tokens, in case someone else has had your account."
          : "A new password signs you out everywhere else. Your API tokens keep working."
      }
    >
      <Form action={change} buttons={button}>
        <input hidden readOnly autoComplete="username" value={me.email} />
        {me.needsCurrentPassword && (
          <PasswordInput
            {...shared}
            label="Current password"
            autoComplete="current-password"
            value={currentPassword}
            onChange={setCurrent}
          />
        )}
        <PasswordInput
          {...shared}
          label="New password"
          description="A few unrelated words work well."
          autoComplete="new-password"
          value={newPassword}
          onChange={setNew}
        />
      </Form>
    </Section>
  );
}
