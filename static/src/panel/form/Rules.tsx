import { Anchor, NativeSelect, Stack, Text } from "@mantine/core";
import { CircleAlert, CircleCheck, CircleMinus, Trash2 } from "lucide-react";
import { isJsonObject, type Json, type JsonObject } from "../../api/json";
import { useCatalog } from "../../api/queries";
import type { Comparison, ValueType } from "../../api/types";
import { toTyped } from "../../data/values";
import { IconButton } from "../../ui/IconButton";
import formulaClasses from "../formula/Formula.module.css";
import { FormulaInput } from "../formula/FormulaInput";
import { onlyField, onlyFormula } from "../formula/syntax";
import type { Vocabulary } from "../formula/vocabulary";
import { useSampleContext } from "../sample/context";
import { useRuleResult } from "../sample/queries";
import type { RuleResult } from "../sample/types";
import { AddButton } from "./AddButton";
import classes from "./Form.module.css";
import { Labelled } from "./Labelled";
import { hasFormula, type WidgetProps, withSetting } from "./setting";

const BLANK: JsonObject = { left: "", op: "=" };

function suits({ types }: Comparison, type: ValueType | null | undefined): boolean {
  return !type || types.includes(type);
}

function typeOfField(known: Vocabulary, setting: Json | undefined): ValueType | null | undefined {
  const formula = onlyFormula(toTyped(setting));
  const field = formula && onlyField(formula);
  return field && known.find(field.path)?.type;
}

function placeholderFor(comparison: Comparison | undefined, type: ValueType | null | undefined): string {
  if (comparison?.op.endsWith("_of")) return "This, that, another";
  return type === "date" ? "2030-12-31" : type === "boolean" ? "true or false" : "Value";
}

function Verdict({ result }: { result: RuleResult | undefined }) {
  const Icon = result?.error ? CircleAlert : result?.holds ? CircleCheck : CircleMinus;
  return (
    <div className={formulaClasses.result} aria-live="polite" data-failed={Boolean(result?.error)}>
      {result && (result.error || result.holds !== null) && <Icon size={13} />}
      {result && (
        <span>
          {result.error ?? result.words} {result.holds !== null && <b>{result.holds ? "Yes" : "No"}</b>}
          {result.hint && `. ${result.hint}`}
        </span>
      )}
    </div>
  );
}

interface RowProps {
  name: string;
  rule: JsonObject;
  onChange: (rule: JsonObject) => void;
  onRemove?: () => void;
}

function Row({ name, rule, onChange, onRemove }: RowProps) {
  const { comparisons } = useCatalog();
  const { known } = useSampleContext();
  const result = useRuleResult(rule);
  const type = typeOfField(known, rule.left) ?? result?.type;
  const chosen = comparisons.find(({ op }) => op === (rule.op ?? BLANK.op));
  const options = (wanted: boolean) =>
    comparisons
      .filter((comparison) => suits(comparison, type) === wanted)
      .map(({ op, label, dateLabel }) => (
        <option key={op} value={op}>
          {type === "date" ? dateLabel : label}
        </option>
      ));

  function setLeft(left: Json | undefined) {
    const picked = typeOfField(known, left);
    const keeps = (chosen && suits(chosen, picked)) || toTyped(rule.right) !== "";
    const op = keeps ? undefined : comparisons.find((comparison) => suits(comparison, picked))?.op;
    onChange({ ...rule, left: left ?? "", ...(op && { op }) });
  }

  return (
    <div className={classes.rule}>
      <FormulaInput
        label={`${name}: field`}
        placeholder="Pick a field"
        picksField
        value={rule.left}
        onChange={setLeft}
      />
      <NativeSelect
        aria-label={`${name}: comparison`}
        value={chosen?.op ?? ""}
        onChange={(event) => onChange({ ...rule, op: event.currentTarget.value })}
      >
        {!chosen && <option value="">{toTyped(rule.op) || "Choose…"}</option>}
        {options(true)}
        {/* Text can spell a number or a date, and a sample can mislead. */}
        {options(false).length > 0 && <optgroup label="For other kinds of value">{options(false)}</optgroup>}
      </NativeSelect>
      {chosen?.needsValue === false ? (
        <span />
      ) : (
        <FormulaInput
          label={`${name}: value`}
          placeholder={placeholderFor(chosen, type)}
          value={rule.right}
          onChange={(right) => onChange(withSetting(rule, "right", right))}
        />
      )}
      {onRemove ? (
        <IconButton
          icon={Trash2}
          size={28}
          mt={4}
          label={`Remove ${name.toLowerCase()}`}
          onClick={onRemove}
        />
      ) : (
        <span />
      )}
      <Verdict result={result} />
    </div>
  );
}

/** As in "country is DE" with "country is AT". */
function askTwoValuesOfOneField(rules: JsonObject[]): boolean {
  const equalities = rules.filter(
    ({ left, op, right }) => left && op === "=" && toTyped(right) !== "" && !hasFormula(right),
  );
  return equalities.some((one) =>
    equalities.some((other) => one.left === other.left && toTyped(one.right) !== toTyped(other.right)),
  );
}

export function Rules({ field, value, onChange, siblings, settings, onSettings }: WidgetProps) {
  const given = Array.isArray(value) ? value.filter(isJsonObject) : [];
  const rules = given.length > 0 ? given : [BLANK];
  return (
    <Labelled field={field}>
      <Stack gap={8}>
        {[...rules.entries()].map(([index, rule]) => (
          <Row
            key={index}
            name={`Condition ${index + 1}`}
            rule={rule}
            onChange={(next) => onChange(rules.with(index, next))}
            onRemove={rules.length > 1 ? () => onChange(rules.toSpliced(index, 1)) : undefined}
          />
        ))}
        <AddButton onAdd={() => onChange([...rules, BLANK])}>Add a condition</AddButton>
        {siblings.match === "all" && askTwoValuesOfOneField(rules) && (
          <Text size="xs" c="var(--warn)" role="status">
            A field cannot have two values at once.{" "}
            <Anchor
              component="button"
              type="button"
              inherit
              onClick={() => onSettings({ ...settings, match: "any" })}
            >
              Let any one condition be enough
            </Anchor>
          </Text>
        )}
      </Stack>
    </Labelled>
  );
}
