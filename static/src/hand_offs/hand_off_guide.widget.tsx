import { Code, Group, Stack, Tabs, Text } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import { type JsonObject, stringifyJson } from "../api/json";
import type { WidgetProps } from "../panel/form/setting";
import { ForPrograms } from "../tools/ForPrograms";
import { IconButton } from "../ui/IconButton";
import { useCopy } from "../ui/useCopy";

interface Call {
  path: string;
  title: string;
  help: string;
  body: JsonObject;
}

const CALLS: Call[] = [
  {
    path: "complete",
    title: "Complete",
    help: "Call this when the work is done. The result goes on from this node.",
    body: { result_payload: { answer: "Done" } },
  },
  {
    path: "terminate",
    title: "Terminate",
    help: "Call this instead to give up. The run fails with the reason, and can be retried.",
    body: { reason: "The shop did not answer" },
  },
  {
    path: "logs",
    title: "Log",
    help: "Call this after any step, with a new key each time. It adds a line to the run's log and ends the silence.",
    body: {
      idempotency_key: "step-1",
      node_name: "Fetch the order",
      worker_type: "internal",
      worker_slug: "fetch",
      status: "success",
    },
  },
];

function Sample({ call: { path, title, help, body } }: { call: Call }) {
  const { copied, copy } = useCopy();
  const command = [
    `curl ${location.origin}/api/machine/workflow-executions/$ID/${path}`,
    `-H "Authorization: Bearer $TOKEN"`,
    `-H "Content-Type: application/json"`,
    `-d '${stringifyJson(body)}'`,
  ].join(" \\\n  ");
  return (
    <Stack gap={4} mt={6}>
      <Group wrap="nowrap" justify="space-between" gap="xs">
        <Text size="xs">{help}</Text>
        <IconButton
          label={copied ? "Copied" : `Copy the ${title} call`}
          icon={copied ? Check : Copy}
          size={28}
          onClick={() => copy(command)}
        />
      </Group>
      <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {command}
      </Code>
    </Stack>
  );
}

export default function HandOffGuide({ field }: WidgetProps) {
  return (
    <Stack gap="xs">
      <ForPrograms
        label={field.label}
        url={location.origin}
        help="In n8n, give the Circus nodes this as their API URL, and a token as their API Key."
      />
      <Text size="xs" c="dimmed">
        From any other tool, POST these calls. Circus sends the workflow the data as “workspace_snapshot”, and
        $ID as “workflow_execution_id”. $TOKEN is your API token.
      </Text>
      <Tabs defaultValue={CALLS[0]?.path} keepMounted={false}>
        <Tabs.List aria-label="Calls that the workflow makes">
          {CALLS.map(({ path, title }) => (
            <Tabs.Tab key={path} value={path}>
              {title}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {CALLS.map((call) => (
          <Tabs.Panel key={call.path} value={call.path}>
            <Sample call={call} />
          </Tabs.Panel>
        ))}
      </Tabs>
    </Stack>
  );
}
