import { Alert, Button, Checkbox, Modal, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { useMe } from "../account/useMe";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { ConnectionPicker } from "../connections/ConnectionPicker";
import { counted } from "../data/values";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import type { AlertRule } from "./types";

const HOUR = 60;
const DAY = 24 * HOUR;
const USUAL_MINUTES = [5, 15, HOUR, 4 * HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY, 31 * DAY];
const FAILURES = [
  { value: "all", label: "Every failure" },
  { value: "unplanned", label: "All but a Stop that declares a failure" },
  { value: "none", label: "No failure" },
];

function span(minutes: number): string {
  if (minutes % DAY === 0) return counted(minutes / DAY, "day");
  return minutes % HOUR === 0 ? counted(minutes / HOUR, "hour") : counted(minutes, "minute");
}

interface Props {
  path: string;
  saved: AlertRule;
  isOfFlow: boolean;
  onClose: () => void;
}

export default function AlertRuleDialog({ path, saved, isOfFlow, onClose }: Props) {
  const me = useMe().data;
  const [rule, setRule] = useState(saved);
  const [addresses, setAddresses] = useState(saved.mailTo.join(", ") || (me?.email ?? ""));
  const change = (part: Partial<AlertRule>) => setRule({ ...rule, ...part });
  const given = { ...rule, mailTo: rule.mailConnection ? addresses.split(/[\s,;]+/).filter(Boolean) : [] };
  const save = useAction({
    mutationFn: () => api.put(path, given),
    editing: { shown: saved, read: () => api.get(path) },
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["alert rule"] }).then(onClose),
  });
  const test = useAction({
    mutationFn: () =>
      api.post<{ problems: string[] }>(`workspaces/${rule.workspace}/alert-rule/test/`, given),
  });
  const hasOwnPlaces = !(isOfFlow && rule.inherited);
  const periods = [...new Set([...USUAL_MINUTES, saved.expectEveryMinutes ?? DAY])].sort((a, b) => a - b);
  const problem = test.error?.message ?? test.data?.problems.join(" ");
  const testButton = hasOwnPlaces && (rule.mailConnection || rule.chatConnection) && (
    <Button variant="default" loading={test.isPending} onClick={() => test.mutate()}>
      Send a test
    </Button>
  );
  return (
    <Modal opened onClose={onClose} title={isOfFlow ? "This flow’s alerts" : "Where alerts go"} size={500}>
      <Form action={save} verb="Save" onCancel={onClose} buttons={testButton}>
        {isOfFlow && (
          <>
            <NativeSelect
              label="Raise an alert for"
              data={FAILURES}
              value={rule.failures}
              onChange={(event) => change({ failures: event.currentTarget.value as AlertRule["failures"] })}
            />
            <NativeSelect
              label="Expect a run at least every"
              description="For a webhook, form or mailbox that may fall silent. Missed schedules alert by themselves."
              data={[
                { value: "", label: "Do not expect one" },
                ...periods.map((minutes) => ({ value: `${minutes}`, label: span(minutes) })),
              ]}
              value={rule.expectEveryMinutes ?? ""}
              onChange={(event) => change({ expectEveryMinutes: Number(event.currentTarget.value) || null })}
            />
            <Checkbox
              label="Send them where the workspace’s alerts go"
              checked={rule.inherited}
              onChange={(event) => change({ inherited: event.currentTarget.checked })}
            />
          </>
        )}
        {hasOwnPlaces && (
          <>
            <ConnectionPicker
              label="Post to chat"
              kinds={["chat"]}
              workspace={rule.workspace}
              value={rule.chatConnection}
              onChange={(id) => change({ chatConnection: id ?? null })}
            />
            <ConnectionPicker
              label="Send mail through"
              kinds={["smtp"]}
              workspace={rule.workspace}
              value={rule.mailConnection}
              onChange={(id) => change({ mailConnection: id ?? null })}
            />
            {rule.mailConnection && (
              <TextInput
                label="To"
                description="Put commas between several. An alert quotes the message of a failed run."
                value={addresses}
                onChange={(event) => setAddresses(event.currentTarget.value)}
              />
            )}
          </>
        )}
        {problem !== undefined && (
          <Alert color={problem ? "red" : "green"} p="sm">
            {problem || "The test was sent."}
          </Alert>
        )}
      </Form>
    </Modal>
  );
}
