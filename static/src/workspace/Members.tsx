import { Badge, NativeSelect, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { LogOut, UserMinus } from "lucide-react";
import { useState } from "react";
import { Line } from "../account/Line";
import { Section } from "../account/Section";
import { type Role, refreshMe, useMe, type Workspace } from "../account/useMe";
import { api } from "../api/client";
import { Confirm } from "../ui/Confirm";
import { IconButton } from "../ui/IconButton";
import { Awaited } from "../ui/States";
import { toast, toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { useRights } from "./current";
import { ROLES } from "./roles";

interface Member {
  id: number;
  email: string;
  name: string;
  active: boolean;
  role: Role;
}

const ROLE_CHOICES = Object.entries(ROLES).map(([value, { label }]) => ({ value, label }));

export function Members({ workspace }: { workspace: Workspace }) {
  const path = `workspaces/${workspace.id}/members/`;
  const { data, error, refetch } = useQuery({
    queryKey: ["members", path],
    queryFn: () => api.get<Member[]>(path),
  });
  const ownEmail = useMe().data?.email;
  const { canOwn } = useRights(workspace.id);
  const [leaver, setLeaver] = useState<Member | null>(null);
  const [stepDown, setStepDown] = useState<[Member, string] | null>(null);

  async function giveRole([member, role]: [Member, string]) {
    await api.put(`${path}${member.id}/`, { role });
    await Promise.all([refetch(), refreshMe()]);
    toast(`${member.name || member.email} is now ${role}.`);
  }

  async function remove(member: Member) {
    await api.delete(`${path}${member.id}/`);
    await (member.email === ownEmail ? refreshMe() : refetch());
  }

  const change = useAction({ mutationFn: giveRole, onError: toastError });
  const lead = Object.values(ROLES).map(({ label, can }) => (
    <Text key={label} span inherit display="block" mb={4}>
      <b>{label}.</b> {can}
    </Text>
  ));
  return (
    <Section title="People" lead={lead}>
      <Stack>
        {!data && <Awaited what="people" error={error} onRetry={refetch} />}
        {data?.map((member) => {
          const isMe = member.email === ownEmail;
          const note = [member.name && member.email, isMe && "You", !member.active && "Deactivated"];
          return (
            <Line key={member.id} name={member.name || member.email} note={note.filter(Boolean).join(" · ")}>
              {canOwn ? (
                <NativeSelect
                  aria-label={`Role of ${member.email}`}
                  data={ROLE_CHOICES}
                  value={member.role}
                  onChange={({ currentTarget }) =>
                    (isMe ? setStepDown : change.mutate)([member, currentTarget.value])
                  }
                />
              ) : (
                <Badge color="gray" mr={isMe ? 0 : 38}>
                  {ROLES[member.role].label}
                </Badge>
              )}
              {(canOwn || isMe) && (
                <IconButton
                  label={isMe ? "Leave this workspace" : `Remove ${member.email}`}
                  icon={isMe ? LogOut : UserMinus}
                  onClick={() => setLeaver(member)}
                />
              )}
            </Line>
          );
        })}
      </Stack>
      {stepDown && (
        <Confirm
          title="Stop being an owner?"
          verb={`Become ${stepDown[1]}`}
          onConfirm={() => giveRole(stepDown)}
          onClose={() => setStepDown(null)}
        >
          <Text size="sm">Only another owner can give you the role back.</Text>
        </Confirm>
      )}
      {leaver && (
        <Confirm
          title={
            leaver.email === ownEmail
              ? `Leave “${workspace.name}”?`
              : `Remove ${leaver.name || leaver.email}?`
          }
          verb={leaver.email === ownEmail ? "Leave" : "Remove"}
          onConfirm={() => remove(leaver)}
          onClose={() => setLeaver(null)}
        >
          <Text size="sm">
            Access to this workspace ends at once, and coming back takes a new invitation. Flows go on
            running, whoever made them.
          </Text>
        </Confirm>
      )}
    </Section>
  );
}
