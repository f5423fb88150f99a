import { SegmentedControl } from "@mantine/core";
import { useId, useState } from "react";
import { isJsonObject } from "../../api/json";
import { toTyped } from "../../data/values";
import { FormulaInput, type FormulaInputProps } from "../formula/FormulaInput";
import { Result } from "../formula/Result";
import { Labelled } from "./Labelled";
import { PairRows } from "./Pairs";
import type { WidgetProps } from "./setting";

export function InputWithResult(props: FormulaInputProps) {
  return (
    <div>
      <FormulaInput {...props} />
      <Result value={props.value} isText={props.isText} onChange={props.onChange} />
    </div>
  );
}

function placeholderOf({ field }: WidgetProps): string {
  const hint = field.placeholder || toTyped(field.default);
  if (hint && !hint.includes("{{")) return hint;
  if (field.expects === "list") return "Pick a list";
  return field.widget === "text" ? "Write text, and type @ for a field" : "Text, a field or a calculation";
}

export function Formula(props: WidgetProps) {
  const { field, value, onChange, problems } = props;
  const helpId = useId();
  return (
    <Labelled field={field} helpId={helpId}>
      <InputWithResult
        label={field.label}
        value={value}
        onChange={onChange}
        isText={field.widget === "text"}
        placeholder={placeholderOf(props)}
        isLong={field.expects === "long_text"}
        picksField={field.expects === "list"}
        describedBy={field.help ? helpId : undefined}
        isInvalid={problems.some(({ severity }) => severity === "error")}
      />
    </Labelled>
  );
}

/** Any JSON: named fields row by row, or one value, which may also be pasted JSON. */
export function Structured(props: WidgetProps) {
  const { field, value, onChange } = props;
  const [way, setWay] = useState(isJsonObject(value) ? "Fields" : "One value");
  const canBeFields = value === undefined || isJsonObject(value);
  const ways = [{ value: "Fields", label: "Fields", disabled: !canBeFields }, "One value"];
  const choice = (
    <SegmentedControl
      size="xs"
      flex="none"
      aria-label={`Give ${field.label} as`}
      data={ways}
      value={way}
      onChange={setWay}
    />
  );
  return (
    <Labelled field={field} aside={choice}>
      {way === "Fields" && canBeFields ? (
        <PairRows label={field.label} value={value} onChange={onChange} />
      ) : (
        <InputWithResult
          label={field.label}
          value={value}
          onChange={onChange}
          placeholder={placeholderOf(props)}
        />
      )}
    </Labelled>
  );
}
