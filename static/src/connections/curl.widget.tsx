import { Alert, Button, Textarea } from "@mantine/core";
import { ClipboardPaste } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { JsonObject } from "../api/json";
import type { WidgetProps } from "../panel/form/setting";
import { Form } from "../ui/Form";
import { InnerModal } from "../ui/InnerModal";
import { useAction } from "../ui/useAction";

/** It holds no value of its own, and fills in the settings around it. */
export default function CurlWidget({ field, onSettings }: WidgetProps) {
  const [command, setCommand] = useState<string | null>(null);
  const read = useAction({
    mutationFn: () => api.post<{ config: JsonObject; notes: string[] }>("connections/curl/", { command }),
    onSuccess: ({ config }) => {
      onSettings(config);
      setCommand(null);
    },
  });
  return (
    <>
      <Button
        variant="subtle"
        size="compact-sm"
        ml="auto"
        mb={read.data?.notes.length ? 0 : -24}
        leftSection={<ClipboardPaste size={14} />}
        onClick={() => setCommand("")}
      >
        {field.label}
      </Button>
      {read.data?.notes.map((note) => (
        <Alert key={note} color="yellow" p="xs">
          {note}
        </Alert>
      ))}
      {command !== null && (
        <InnerModal title={field.label} onClose={() => setCommand(null)}>
          <Form
            action={read}
            buttons={
              <Button type="submit" ml="auto" loading={read.isPending} disabled={!command.trim()}>
                Fill in the step
              </Button>
            }
          >
            <Textarea
              label="Command"
              description="Manuals often show one. It replaces this step's settings, and nothing is sent yet."
              placeholder="curl https://api.example.com/orders -H 'Accept: application/json'"
              rows={8}
              spellCheck={false}
              data-autofocus
              styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
              value={command}
              onChange={(event) => setCommand(event.currentTarget.value)}
            />
          </Form>
        </InnerModal>
      )}
    </>
  );
}
