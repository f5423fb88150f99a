import { Button, Modal, Text } from "@mantine/core";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { ApiError, api } from "../api/client";
import { isJsonObject, type Json } from "../api/json";
import { queryClient } from "../api/queries";
import { ownTimeZone } from "../data/timeZone";
import { listed, toTyped } from "../data/values";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { useWorkspace } from "../workspace/current";
import { AskInput } from "./AskInput";
import type { Ask, Template } from "./templates";

function firstAnswer(ask: Ask): Json | undefined {
  return ask.kind === "timeZone" ? ownTimeZone() : (ask.default ?? undefined);
}

function whatIsMade({ tables, subFlows }: Template): string {
  const brought = [
    ...tables.map((name) => `the table “${name}”`),
    ...subFlows.map((name) => `the flow “${name}”`),
  ];
  const extras = brought.length ? `, with ${listed(brought)}` : "";
  return `You get your own copy to try and to change${extras}. Nothing starts by itself until you publish it.`;
}

/** Asks for what the template cannot know, and opens the flow that it makes. */
export function SetUp({ template, onClose }: { template: Template; onClose: () => void }) {
  const workspace = useWorkspace()?.id;
  const [answers, setAnswers] = useState(() =>
    Object.fromEntries(template.asks.map((ask) => [ask.key, firstAnswer(ask)])),
  );
  const making = useAction({
    mutationFn: (incomplete: boolean) =>
      api.post<{ id: string }>(`gallery/${template.slug}/`, { answers, workspace, incomplete }),
    onSuccess: ({ id }) => {
      for (const key of ["flows", "tables"]) queryClient.removeQueries({ queryKey: [key] });
      navigate(`/flows/${id}/`);
    },
  });
  const refused = making.error instanceof ApiError ? making.error.body.fields : null;
  const complaints = isJsonObject(refused) ? refused : {};
  const isBesideInputs = template.asks.some(({ key }) => key in complaints);
  const buttons = (
    <>
      {template.asks.length > 0 && (
        <Button variant="subtle" px="xs" disabled={making.isPending} onClick={() => making.mutate(true)}>
          Fill in the rest later
        </Button>
      )}
      <Button type="submit" ml="auto" loading={making.isPending}>
        Make the flow
      </Button>
    </>
  );
  return (
    <Modal opened onClose={onClose} title={template.name} size={560} closeOnClickOutside={false}>
      <Form
        action={{ error: isBesideInputs ? null : making.error, mutate: () => making.mutate(false) }}
        buttons={buttons}
      >
        <Text size="sm">{template.description}</Text>
        {template.asks.map((ask) => (
          <AskInput
            key={ask.key}
            ask={ask}
            workspace={workspace}
            error={toTyped(complaints[ask.key]) || undefined}
            value={answers[ask.key]}
            onChange={(value) => setAnswers((others) => ({ ...others, [ask.key]: value }))}
          />
        ))}
        <Text size="xs" c="dimmed">
          {whatIsMade(template)}
        </Text>
      </Form>
    </Modal>
  );
}
