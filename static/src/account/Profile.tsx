import { Badge, Button, Group, Input, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { Form } from "../ui/Form";
import { toast } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { Section } from "./Section";
import type { Me } from "./useMe";

export function Profile({ me }: { me: Me }) {
  const [name, setName] = useInputState(me.name);
  const save = useAction({
    mutationFn: () => api.patch<Me>("me/", { name }),
    onSuccess(saved) {
      queryClient.setQueryData(["me"], saved);
      toast("Your name is saved.");
    },
  });
  const button = (
    <Button type="submit" variant="default" loading={save.isPending}>
      Save name
    </Button>
  );
  return (
    <Section title="Profile" lead="Your name, and the workspaces whose flows you can see.">
      <Form action={save} buttons={button}>
        <Input.Wrapper label="Workspaces" labelElement="div">
          {me.workspaces.map(({ id, name, role }) => (
            <Group key={id} gap="xs" mt={2}>
              <Text size="sm">{name}</Text>
              <Badge tt="capitalize">{role}</Badge>
            </Group>
          ))}
          {me.workspaces.length === 0 && (
            <Text size="sm" c="dimmed">
              You are in no workspace yet. Ask the owner of one to invite you.
            </Text>
          )}
        </Input.Wrapper>
        <TextInput label="Name" maw={380} autoComplete="name" value={name} onChange={setName} />
      </Form>
    </Section>
  );
}
