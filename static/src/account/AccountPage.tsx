import { Button, Stack } from "@mantine/core";
import { LogOut, ShieldCheck } from "lucide-react";
import { PageBody } from "../ui/PageBody";
import { Awaited } from "../ui/States";
import { Password } from "./Password";
import { Profile } from "./Profile";
import { SignOn } from "./SignOn";
import { Tokens } from "./Tokens";
import { TwoFactor } from "./TwoFactor";
import { useMe } from "./useMe";

export default function AccountPage() {
  const { data: me, error, refetch } = useMe();
  const actions = (
    <>
      {me?.admin && (
        <Button component="a" href="/admin/" variant="default" leftSection={<ShieldCheck size={15} />}>
          Administration
        </Button>
      )}
      <Button component="a" href="/sign-out/" variant="default" leftSection={<LogOut size={15} />}>
        Sign out
      </Button>
    </>
  );
  return (
    <PageBody title="Account" lead={me && `Signed in as ${me.email}`} actions={actions}>
      {me ? (
        <Stack>
          <Profile me={me} />
          <Password me={me} />
          <TwoFactor me={me} />
          {me.signOn && <SignOn {...me.signOn} />}
          <Tokens />
        </Stack>
      ) : (
        <Awaited what="your account" error={error} onRetry={refetch} />
      )}
    </PageBody>
  );
}
