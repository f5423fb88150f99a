import { Button, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import { Line } from "../account/Line";
import { Section } from "../account/Section";
import type { Role } from "../account/useMe";
import { api } from "../api/client";
import { Moment } from "../ui/Moment";
import { ErrorState } from "../ui/States";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { InviteDialog } from "./InviteDialog";
import { ROLES } from "./roles";

interface Invitation {
  id: number;
  email: string;
  role: Role;
  expiresAt: string;
}

export function Invitations({ workspaceId }: { workspaceId: number }) {
  const path = `workspaces/${workspaceId}/invitations/`;
  const { data, error, refetch } = useQuery({
    queryKey: ["invitations", path],
    queryFn: () => api.get<Invitation[]>(path),
  });
  const [isInviting, { open, close }] = useDisclosure();
  const withdraw = useAction({
    mutationFn: (id: number) => api.delete(`${path}${id}/`),
    onError: toastError,
    onSettled: () => refetch(),
  });
  return (
    <Section
      title="Invitations"
      lead="You get a link to pass on. It lets one person in, once, within 7 days."
    >
      <Stack align="flex-start">
        {!data && error && <ErrorState error={error} onRetry={refetch} />}
        {data?.length === 0 && (
          <Text size="sm" c="dimmed">
            No invitation is open.
          </Text>
        )}
        {data?.map(({ id, email, role, expiresAt }) => (
          <Line
            key={id}
            name={email}
            note={
              <>
                {ROLES[role].label} · expires <Moment at={expiresAt} />
              </>
            }
          >
            <Button
              size="xs"
              variant="default"
              aria-label={`Withdraw the invitation of ${email}`}
              onClick={() => withdraw.mutate(id)}
            >
              Withdraw
            </Button>
          </Line>
        ))}
        <Button leftSection={<UserPlus size={15} />} onClick={open}>
          Invite someone
        </Button>
      </Stack>
      {isInviting && <InviteDialog path={path} onMade={refetch} onClose={close} />}
    </Section>
  );
}
