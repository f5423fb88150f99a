// Settings that are used as written, and so take no formulas.

import { Autocomplete, Button, NativeSelect, SegmentedControl, Switch, TextInput } from "@mantine/core";
import { LockKeyhole } from "lucide-react";
import { useContext, useRef } from "react";
import { flushSync } from "react-dom";
import { type InputType, MASK } from "../../api/types";
import { ownTimeZone } from "../../data/timeZone";
import { useTyped } from "../../data/useTyped";
import { ValueInput } from "../../data/ValueInput";
import { fromTyped, toTyped } from "../../data/values";
import { useEditor } from "../../editor/store";
import { FileInput } from "../../files/FileInput";
import { Labelled } from "./Labelled";
import { TakenPorts } from "./ports";
import type { WidgetProps } from "./setting";
import { useUntilLeft } from "./useUntilLeft";

const MOST_CHARACTERS_SIDE_BY_SIDE = 44;

function wording({ field, problems }: WidgetProps) {
  return {
    label: field.label,
    description: field.help || undefined,
    withAsterisk: field.required,
    placeholder: field.placeholder || toTyped(field.default),
    error: problems.some(({ severity }) => severity === "error"),
    autoComplete: "off",
  };
}

export function Plain(props: WidgetProps) {
  const { value, onChange } = props;
  return (
    <TextInput
      {...wording(props)}
      value={toTyped(value)}
      onChange={(event) => onChange(event.currentTarget.value || undefined)}
    />
  );
}

/** The name changes when the input is left, so that wires never pass through a half-typed one. */
export function PortName(props: WidgetProps) {
  const { value, onChange } = props;
  const taken = useContext(TakenPorts);
  const isTaken = (name = "") => taken.includes(name) && name !== value;
  const { typed, events } = useUntilLeft((name) => isTaken(name) || onChange(name));
  return (
    <TextInput
      {...wording(props)}
      error={isTaken(typed?.trim()) && "Another route has this name. Choose a different one."}
      // A new route comes with a name such as "Case 2", which is only there to be replaced.
      onFocus={({ currentTarget }) => / \d+$/.test(currentTarget.value) && currentTarget.select()}
      value={typed ?? toTyped(value)}
      {...events}
    />
  );
}

/** Handed over only when the input is left, since the server answers a save with the mask. */
export function Secret(props: WidgetProps) {
  const { value, onChange } = props;
  const { typed, type, events } = useUntilLeft(onChange);
  const input = useRef<HTMLInputElement>(null);
  const isMasked = typed === null && toTyped(value).includes(MASK);
  function replace() {
    flushSync(() => type(""));
    input.current?.focus();
  }
  return (
    <TextInput
      {...wording(props)}
      ref={input}
      spellCheck={false}
      readOnly={isMasked}
      leftSection={<LockKeyhole size={14} />}
      rightSectionWidth={80}
      rightSection={
        isMasked && (
          <Button variant="subtle" size="compact-xs" onClick={replace}>
            Replace
          </Button>
        )
      }
      value={typed ?? toTyped(value)}
      {...events}
    />
  );
}

export function NumberSetting(props: WidgetProps) {
  const [text, remember] = useTyped(props.value, toTyped);
  function type(next: string) {
    const meaning = next.trim() === "" ? undefined : fromTyped(next.trim());
    remember(next, meaning);
    props.onChange(meaning);
  }
  return (
    <TextInput
      {...wording(props)}
      inputMode="decimal"
      styles={{ wrapper: { maxWidth: 180 } }}
      value={text}
      onChange={(event) => type(event.currentTarget.value)}
    />
  );
}

export function Toggle({ field, value, onChange }: WidgetProps) {
  return (
    <Switch
      label={field.label}
      description={field.help || undefined}
      checked={Boolean(value ?? field.default)}
      onChange={(event) => onChange(event.currentTarget.checked)}
    />
  );
}

export function Choice(props: WidgetProps) {
  const { field, value, onChange } = props;
  const chosen = toTyped(value ?? field.default);
  const isListed = field.choices.some((choice) => choice.value === chosen);
  const fitsOneLine = field.choices.map(({ label }) => label).join("").length <= MOST_CHARACTERS_SIDE_BY_SIDE;
  if (fitsOneLine && field.choices.length <= 3) {
    return (
      <Labelled field={field}>
        <SegmentedControl
          size="sm"
          aria-label={field.label}
          data={field.choices}
          value={chosen}
          onChange={onChange}
        />
      </Labelled>
    );
  }
  const { placeholder: _, ...words } = wording(props);
  const data = isListed ? field.choices : [{ value: chosen, label: chosen || "Choose…" }, ...field.choices];
  return (
    <NativeSelect
      {...words}
      data={data}
      value={chosen}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}

export function TimeZone(props: WidgetProps) {
  return (
    <Autocomplete
      {...wording(props)}
      placeholder={toTyped(props.field.default) || props.field.placeholder}
      data={[...new Set([ownTimeZone(), "UTC", ...Intl.supportedValuesOf("timeZone")])]}
      limit={8}
      value={toTyped(props.value)}
      onChange={(zone) => props.onChange(zone || undefined)}
    />
  );
}

/** A sample value, of the type chosen beside it. */
export function Example({ field, value, onChange, siblings }: WidgetProps) {
  const flowId = useEditor((state) => state.flowId);
  const type = (siblings[field.typeFrom ?? ""] ?? "text") as InputType;
  const shared = { label: field.label, value, onChange };
  if (type === "file") return <FileInput {...shared} flowId={flowId} isSample />;
  const hint =
    type === "list" ? "Type a few rows, or paste them from a spreadsheet with their headings." : undefined;
  return <ValueInput key={type} {...shared} type={type} description={hint} />;
}
