import { Button, Group, List, Text, TextInput } from "@mantine/core";
import { useFocusTrap } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";
import { ApiError, api } from "../api/client";
import type { JsonObject } from "../api/json";
import type { Problem } from "../api/types";
import { Form as Fields } from "../panel/form/Form";
import { withSetting } from "../panel/form/setting";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { useWorkspace } from "../workspace/current";
import {
  type Connection,
  type ConnectionKind,
  type Preset,
  reloadConnections,
  useConnections,
  useTest,
} from "./queries";
import { SignInButton } from "./SignInButton";
import { TestOutcome } from "./TestOutcome";

interface Props {
  kind: ConnectionKind;
  connection: Connection | null;
  preset?: Preset;
  workspace?: number;
  returnAddress: string;
  onSaved?: (connection: Connection) => void;
  onClose: () => void;
}

export function ConnectionForm(props: Props) {
  const { kind, connection, workspace, returnAddress, onSaved, onClose } = props;
  const first = connection ?? props.preset;
  const [id, setId] = useState(connection?.id);
  const saved = useConnections().data?.find((each) => each.id === id);
  const [name, setName] = useState(first?.name ?? "");
  const [settings, setSettings] = useState<JsonObject>(first?.settings ?? {});
  const [updatedAt, setUpdatedAt] = useState(connection?.updatedAt);
  const current = useWorkspace();
  const place = workspace ?? current?.id;
  const test = useTest();
  const save = useAction({
    mutationFn: () =>
      id
        ? api.put<Connection>(`connections/${id}/`, { name, settings, updatedAt })
        : api.post<Connection>("connections/", {
            name,
            settings,
            kind: kind.name,
            workspace: place,
            fromStep: props.preset?.fromStep,
          }),
    onMutate: () => test.reset(),
    // So that after a conflict the form, opened again, is filled from the newer one.
    onError: () => void reloadConnections(),
    onSuccess: async (next) => {
      setId(next.id);
      setName(next.name);
      setUpdatedAt(next.updatedAt);
      setSettings(next.settings);
      await reloadConnections();
      onSaved?.(next);
      if (!kind.testSends && next.signIn !== "needed") test.mutate(next.id);
    },
  });
  const problems = (save.error instanceof ApiError
    ? (save.error.body.problems ?? [])
    : []) as unknown as Problem[];
  const isPlaced = problems.length > 0 && problems.every(({ setting }) => setting);
  const isSaved = saved && save.data?.name === name && save.data.settings === settings;
  const end = useRef<HTMLDivElement>(null);
  // What saving and testing have to say appears above the buttons, and on a small screen pushes them out of view.
  useEffect(() => {
    if (save.data || test.data) end.current?.scrollIntoView({ block: "nearest" });
  }, [save.data, test.data]);

  const buttons = isSaved ? (
    <>
      {saved.signIn === "needed" ? (
        <SignInButton connection={saved} ml="auto" />
      ) : (
        <Button variant="default" ml="auto" loading={test.isPending} onClick={() => test.mutate(saved.id)}>
          {kind.testSends ? "Send a test message" : test.isIdle ? "Test" : "Test again"}
        </Button>
      )}
      <Button key="done" variant={saved.signIn === "needed" ? "default" : "filled"} onClick={onClose}>
        Done
      </Button>
    </>
  ) : (
    <>
      <Button variant="default" ml="auto" onClick={onClose}>
        Cancel
      </Button>
      <Button key="done" type="submit" loading={save.isPending}>
        Save
      </Button>
    </>
  );

  return (
    <div ref={useFocusTrap()}>
      <Form action={{ error: isPlaced ? null : save.error, mutate: save.mutate }} buttons={buttons}>
        {!id && Boolean(kind.guide?.length) && (
          <List type="ordered" size="sm" spacing={4} aria-label="Where to get it">
            {kind.guide?.map((step) => (
              <List.Item key={step}>{step}</List.Item>
            ))}
          </List>
        )}
        {!id && Object.keys(kind.presets).length > 0 && (
          <Group gap={6}>
            <Text size="sm" c="dimmed">
              Fill in for
            </Text>
            {Object.entries(kind.presets).map(([provider, preset]) => (
              <Button
                key={provider}
                variant="default"
                size="compact-sm"
                onClick={() => setSettings({ ...withSetting(settings, "port", undefined), ...preset })}
              >
                {provider}
              </Button>
            ))}
          </Group>
        )}
        <TextInput
          label="Name"
          data-autofocus
          placeholder="What you will know it by"
          maxLength={100}
          autoComplete="off"
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        <Fields
          fields={kind.fields}
          value={settings}
          onChange={setSettings}
          problems={isPlaced ? problems : []}
        />
        {kind.fields.some((field) => field.name === "signInAddress") && settings.grant !== "client" && (
          <TextInput
            label="Redirect address"
            description="Give this to the service when you register the app there."
            readOnly
            variant="filled"
            value={returnAddress}
            onFocus={(event) => event.currentTarget.select()}
          />
        )}
        {isSaved && !test.data && !test.error && (
          <Text size="sm" c="dimmed" role="status">
            {saved.signIn === "needed" ? "Saved. Now sign in, to let Circus use the service." : "Saved."}
            {saved.signIn === "done" && " You are signed in."}
            {test.isPending && " Testing it…"}
          </Text>
        )}
        {isSaved && <TestOutcome test={test} />}
      </Form>
      <div ref={end} style={{ scrollMarginBottom: 16 }} />
    </div>
  );
}
