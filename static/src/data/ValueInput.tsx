import { Anchor, Input, NativeSelect, Textarea, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { isJsonObject, type Json } from "../api/json";
import type { InputType } from "../api/types";
import { useObjection } from "../ui/Form";
import { GridInput } from "./GridInput";
import { fitsGrid } from "./grid";
import { JsonInput } from "./JsonInput";
import { useTyped } from "./useTyped";
import { fromTyped, toTyped } from "./values";

interface Props {
  type: InputType;
  choices?: string[];
  label: string;
  description?: ReactNode;
  placeholder?: string;
  required?: boolean;
  error?: ReactNode;
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

/** An input for a fixed value of a known type. Left empty, its value is undefined. */
export function ValueInput(props: Props) {
  return props.type === "list" || props.type === "object" ? (
    <NestedInput {...props} />
  ) : (
    <SingleInput {...props} />
  );
}

const NOT_GIVEN = { value: "", label: "Not given" };
const YES_OR_NO = [NOT_GIVEN, { value: "true", label: "Yes" }, { value: "false", label: "No" }];

const NUMBER = /^(-?)(?=\.?\d)0*(\d*)(?:(\.\d+)|\.)?$/;

function meaningOf(text: string, type: InputType): Json | undefined {
  if (type !== "number" && type !== "boolean") return text || undefined;
  // JSON has no .5, 5. or 05, which would otherwise stay text.
  const spelt = text
    .trim()
    .replace(NUMBER, (_, sign, whole, fraction = "") => sign + (whole || "0") + fraction);
  return spelt ? fromTyped(spelt) : undefined;
}

function SingleInput({ type, choices = [], value, onChange, required, error, ...wording }: Props) {
  const [text, remember] = useTyped(value, toTyped);
  const isNoNumber =
    type === "number" && typeof value !== "number" && text.trim() !== "" && !NUMBER.test(text.trim());
  useObjection(isNoNumber && `“${wording.label}” is not a number. Type one such as 12 or 19.99.`);
  const shared = {
    ...wording,
    withAsterisk: required,
    value: text,
    onChange: ({ currentTarget: { value: next } }: { currentTarget: { value: string } }) => {
      const meaning = meaningOf(next, type);
      remember(next, meaning);
      onChange(meaning);
    },
  };
  if (type === "boolean") return <NativeSelect {...shared} error={error} data={YES_OR_NO} />;
  if (type === "choice")
    return <NativeSelect {...shared} error={error} data={[NOT_GIVEN, ...new Set(choices)]} />;
  if (type === "long_text") return <Textarea {...shared} error={error} rows={3} resize="vertical" />;
  return (
    <TextInput
      {...shared}
      error={error || (isNoNumber && "Type a number, such as 12 or 19.99.")}
      // A date picker would drop the time of day.
      type={type === "date" && text.length <= "2000-01-01".length ? "date" : "text"}
      inputMode={type === "number" ? "decimal" : type === "email" ? "email" : undefined}
    />
  );
}

function NestedInput({ type, label, description, required, error, value, onChange }: Props) {
  const [prefersJson, setPrefersJson] = useState(false);
  const isOneRow = type === "object";
  const record = isJsonObject(value) && Object.keys(value).length > 0 ? [value] : [];
  const rows = isOneRow ? record : value;
  const fits = isOneRow ? value === undefined || value === null || isJsonObject(value) : fitsGrid(value);
  const misfit = isOneRow ? !fits : value != null && !Array.isArray(value);
  useObjection(
    misfit && `“${label}” must be ${isOneRow ? "fields between { and }" : "a list between [ and ]"}.`,
  );
  const setRows = (next: Json[]) => onChange(isOneRow ? next[0] : next);
  return (
    <Input.Wrapper
      label={label}
      labelElement="div"
      description={description}
      withAsterisk={required}
      error={error}
      pos="relative"
    >
      <div style={{ margin: "4px 0" }}>
        {prefersJson || !fits ? (
          <JsonInput label={label} hideLabel value={value} onChange={onChange} />
        ) : (
          <GridInput label={label} value={rows} onChange={setRows} isOneRow={isOneRow} />
        )}
      </div>
      {fits && (
        <Anchor
          component="button"
          type="button"
          size="xs"
          pos="absolute"
          top={3}
          right={0}
          onClick={() => setPrefersJson(!prefersJson)}
        >
          {prefersJson ? "Edit as a table" : "Edit as JSON"}
        </Anchor>
      )}
    </Input.Wrapper>
  );
}
