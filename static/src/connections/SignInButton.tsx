import { Button, type ButtonProps } from "@mantine/core";
import { ExternalLink } from "lucide-react";
import { api } from "../api/client";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { type Connection, useConnections } from "./queries";

/** Signing in happens in a new tab, so that whatever is open here stays as it is. */
export function SignInButton({ connection, ...look }: { connection: Connection } & ButtonProps) {
  const signIn = useAction({
    mutationFn: async (tab: Window | null) => {
      const { address } = await api.post<{ address: string }>(`connections/${connection.id}/sign-in/`);
      if (tab) tab.opener = null;
      (tab ?? window).location.href = address;
      return connection.revision;
    },
    onError: (error, tab) => {
      tab?.close();
      toastError(error);
    },
  });
  useConnections(signIn.data === connection.revision);
  return (
    // Browsers open a tab only during the click, before the address is known.
    <Button {...look} rightSection={<ExternalLink size={14} />} onClick={() => signIn.mutate(window.open())}>
      {connection.signIn === "done" ? "Sign in again" : "Sign in"}
    </Button>
  );
}
