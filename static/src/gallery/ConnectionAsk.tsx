import { Input } from "@mantine/core";
import type { Json } from "../api/json";
import { ConnectionPicker } from "../connections/ConnectionPicker";
import { toTyped } from "../data/values";
import type { Ask } from "./templates";

interface Props {
  ask: Ask;
  workspace: number | undefined;
  label: string;
  description: string | undefined;
  error: string | undefined;
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

export function ConnectionAsk({ ask, workspace, error, value, onChange, ...wording }: Props) {
  return (
    <div>
      <ConnectionPicker
        {...wording}
        kinds={ask.accepts}
        workspace={workspace}
        required={!ask.optional}
        hasError={Boolean(error)}
        value={toTyped(value)}
        onChange={onChange}
      />
      {error && <Input.Error mt={5}>{error}</Input.Error>}
    </div>
  );
}
