import { Anchor, Button, Group, Modal, SimpleGrid, Stack, Text, TextInput, Title } from "@mantine/core";
import { useState } from "react";
import { Link } from "wouter";
import { useRehearsal } from "../rehearsal/queries";
import { Report } from "../rehearsal/Report";
import { FailingTests } from "../rehearsal/Tests";
import { useOpened } from "../rehearsal/useOpened";
import { Form } from "../ui/Form";
import { Awaited } from "../ui/States";
import { useAction } from "../ui/useAction";
import { ChangeList } from "./ChangeList";
import { DRAFT, useComparison } from "./queries";

export interface Publishing {
  note?: string;
  revision?: number;
  despiteTests?: boolean;
}

interface Props {
  flowId: string;
  onPublish: (publishing: Publishing) => Promise<void>;
  onClose: () => void;
}

/** What publishing would change, and what past runs and the tests say of it. */
export default function PublishDialog({ flowId, onPublish, onClose }: Props) {
  const { data: comparison, error, refetch } = useComparison(flowId, DRAFT);
  const [note, setNote] = useState("");
  const rehearsal = useRehearsal(flowId);
  const { open, dialog } = useOpened(flowId);
  const testsFail = rehearsal.data?.tests.some(({ passes }) => !passes);
  const publishing = useAction({
    mutationFn: (despiteTests: boolean) => onPublish({ note, revision: comparison?.revision, despiteTests }),
    onError: () => {
      refetch();
      rehearsal.refetch();
    },
  });
  // Overriding has a button and a place of its own, since the results may come just as someone clicks Publish.
  const buttons = (
    <>
      {testsFail && (
        <Button
          variant="light"
          color="red"
          disabled={publishing.isPending}
          onClick={() => publishing.mutate(true)}
        >
          Publish anyway
        </Button>
      )}
      <Button variant="default" ml="auto" onClick={onClose}>
        Not now
      </Button>
      <Button type="submit" loading={publishing.isPending} disabled={!comparison || testsFail}>
        Publish
      </Button>
    </>
  );
  return (
    <>
      <Modal
        opened
        closeOnEscape={!dialog}
        trapFocus={!dialog}
        onClose={onClose}
        title="Publish these changes?"
        size={1080}
      >
        <Form action={{ error: publishing.error, mutate: () => publishing.mutate(false) }} buttons={buttons}>
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
            <section>
              <Group justify="space-between" mb={6}>
                <Title order={3}>What changes</Title>
                <Anchor component={Link} href={`/flows/${flowId}/versions/?version=${DRAFT}`} size="sm">
                  See it on the canvas
                </Anchor>
              </Group>
              {!comparison && <Awaited error={error} onRetry={refetch} />}
              {comparison &&
                (comparison.changes.length ? (
                  <ChangeList changes={comparison.changes} />
                ) : (
                  <Text size="sm" c="dimmed">
                    No step, wire or setting.
                  </Text>
                ))}
            </section>
            <Stack>
              <FailingTests flowId={flowId} checked={rehearsal.data?.tests} onOpen={open} />
              <Report order={3} rehearsal={rehearsal} onOpen={open} />
            </Stack>
          </SimpleGrid>
          <TextInput
            label="Note"
            placeholder="Why, for the list of versions"
            maxLength={500}
            value={note}
            onChange={(event) => setNote(event.target.value)}
          />
        </Form>
      </Modal>
      {dialog}
    </>
  );
}
