import { NativeSelect, Stack } from "@mantine/core";
import { isJsonObject } from "../../api/json";
import type { FlowNode, Port } from "../../api/types";
import { JsonInput } from "../../data/JsonInput";
import { ValueInput } from "../../data/ValueInput";

type Pin = NonNullable<FlowNode["pin"]>;

export function PinEditor({
  pin,
  ports,
  onChange,
}: {
  pin: Pin;
  ports: Port[];
  onChange: (pin: Pin) => void;
}) {
  const { port, payload } = pin;
  const type = Array.isArray(payload) ? "list" : isJsonObject(payload) ? "object" : null;
  return (
    <Stack gap="xs" style={{ overflowY: "auto" }}>
      {port && ports.length > 1 && (
        <NativeSelect
          label="Leaves by"
          data={ports.map(({ name, label }) => ({ value: name, label }))}
          value={port}
          onChange={(event) => onChange({ ...pin, port: event.currentTarget.value })}
        />
      )}
      {type ? (
        <ValueInput
          type={type}
          label="Pinned result"
          value={payload}
          onChange={(next) => onChange({ ...pin, payload: next ?? {} })}
        />
      ) : (
        <JsonInput
          label="Pinned result"
          value={payload}
          onChange={(next) => onChange({ ...pin, payload: next ?? null })}
        />
      )}
    </Stack>
  );
}
