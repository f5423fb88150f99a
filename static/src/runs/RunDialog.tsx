import { Anchor, Button, Modal, Text, TextInput } from "@mantine/core";
import { Play } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { isJsonObject, stringifyJson } from "../api/json";
import type { InputField, Json, JsonObject } from "../api/types";
import { JsonInput } from "../data/JsonInput";
import { ValueInput } from "../data/ValueInput";
import { nameInWords } from "../data/values";
import { FileInput } from "../files/FileInput";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import type { RunRequest } from "./types";

interface Props {
  opened: boolean;
  onClose: () => void;
  flowId: string;
  fields: InputField[];
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  /** Sent with these headers, a request whose answer was lost starts no second run. */
  onRun: (request: RunRequest, headers: Record<string, string>) => Promise<unknown>;
  title?: string;
  lead?: ReactNode;
  /** Filled in instead of the fields' examples. */
  initial?: RunRequest;
  /** The same, but it may arrive or change later, and gives way only to what is typed. */
  sample?: Json;
}

function examplesOf(fields: InputField[]): JsonObject {
  return Object.fromEntries(
    fields.flatMap(({ name, example }) => (example == null || example === "" ? [] : [[name, example]])),
  );
}

/** Asks for a run's input by the fields that Start declares. What was typed is kept for the next run. */
export function RunDialog({
  opened,
  onClose,
  flowId,
  fields,
  onRun,
  title = "Run this flow",
  lead,
  initial,
  sample,
}: Props) {
  const [typed, setTyped] = useState<{ input: Json | undefined } | undefined>(initial);
  const [sessionKey, setSessionKey] = useState(initial?.sessionKey ?? "");
  const [showsMore, setShowsMore] = useState(sessionKey !== "");
  const [prefersJson, setPrefersJson] = useState(false);
  const input = typed ? typed.input : (sample ?? examplesOf(fields));
  const record = input === undefined ? {} : isJsonObject(input) ? input : null;
  const showsJson = prefersJson || record === null;
  const unanswered = useRef<{ json: string; key: string }>(undefined);
  const start = useAction({
    async mutationFn() {
      const request = { input: input ?? {}, sessionKey: sessionKey || undefined };
      const json = stringifyJson(request);
      if (unanswered.current?.json !== json)
        unanswered.current = { json, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
      await onRun(request, { "Idempotency-Key": unanswered.current.key });
      unanswered.current = undefined;
    },
    onSuccess: onClose,
  });

  // When Start's inputs change, what was typed for one that is gone must not be sent unseen.
  const names = fields.map(({ name }) => name);
  const [typedFor, setTypedFor] = useState(names.join());
  if (typedFor !== names.join()) {
    setTypedFor(names.join());
    const kept = Object.entries(record ?? {}).filter(([name]) => names.includes(name));
    setTyped(typed && { input: { ...examplesOf(fields), ...Object.fromEntries(kept) } });
  }

  // An upload ends later, and must not undo what was typed meanwhile.
  function setField(name: string, value: Json | undefined) {
    setTyped((latest) => {
      const before = latest ? latest.input : input;
      const next = { ...(isJsonObject(before) ? before : {}), [name]: value ?? null };
      if (value === undefined) delete next[name];
      return { input: next };
    });
  }

  function control({ name, label, type = "text", required, help, choices }: InputField) {
    const shared = {
      label: label || nameInWords(name),
      required,
      value: record?.[name],
      onChange: (value: Json | undefined) => setField(name, value),
    };
    return type === "file" ? (
      <FileInput key={name} {...shared} flowId={flowId} />
    ) : (
      <ValueInput key={name} {...shared} type={type} description={help} choices={choices} />
    );
  }

  const buttons = (
    <>
      {fields.length > 0 && record && (
        <Anchor component="button" type="button" size="xs" onClick={() => setPrefersJson(!prefersJson)}>
          {prefersJson ? "Use the form" : "Paste JSON"}
        </Anchor>
      )}
      {!showsMore && (
        <Anchor component="button" type="button" size="xs" onClick={() => setShowsMore(true)}>
          Add a session key
        </Anchor>
      )}
      <Button
        type="submit"
        ml="auto"
        leftSection={<Play size={15} />}
        loading={start.isPending || (start.isSuccess && !opened)}
        data-autofocus
      >
        Start run
      </Button>
    </>
  );

  return (
    <Modal opened={opened} onClose={onClose} onExitTransitionEnd={start.reset} title={title} size={560}>
      <Form action={start} buttons={buttons}>
        <Text size="sm" c="dimmed">
          {lead ??
            (fields.length > 0 || Object.keys(record ?? {}).length > 0 || showsJson
              ? "Fill in what the flow starts with."
              : "This flow asks for no input, so you can run it as it is.")}
        </Text>
        {showsJson ? (
          <JsonInput label="Input" value={input} onChange={(next) => setTyped({ input: next })} />
        ) : fields.length > 0 ? (
          fields.map(control)
        ) : (
          <ValueInput
            type="object"
            label="Input"
            value={input}
            onChange={(next) => setTyped({ input: next })}
          />
        )}
        {showsMore && (
          <TextInput
            label="Session key"
            description="Runs started with the same key share their session memory."
            value={sessionKey}
            onChange={(event) => setSessionKey(event.currentTarget.value)}
          />
        )}
      </Form>
    </Modal>
  );
}
