import { Anchor } from "@mantine/core";
import { CircleAlert, Equal } from "lucide-react";
import type { Json } from "../../api/json";
import { toTyped } from "../../data/values";
import { useSampleContext } from "../sample/context";
import { useFormulaResult } from "../sample/queries";
import { asArithmetic } from "./arithmetic";
import classes from "./Formula.module.css";
import { describeType } from "./fieldTypes";
import { withFieldsNamed } from "./insertion";
import { braced } from "./syntax";

interface Props {
  value: Json | undefined;
  isText?: boolean;
  onChange: (value: Json) => void;
}

/** What a setting comes to for the sample, as the server works it out. */
export function Result({ value, isText = false, onChange }: Props) {
  const text = toTyped(value);
  const { known } = useSampleContext();
  // A name that is still being typed becomes its field when the box is left.
  const named = withFieldsNamed(text, (word) => known.named(word)?.path);
  const result = useFormulaResult(typeof value === "string" ? named : value, isText);
  const sum = typeof value === "string" && asArithmetic(text);
  const misspelt = typeof value === "string" && result?.misspelt;
  const offer = misspelt
    ? {
        label: `Use “${misspelt.field}”`,
        value: withFieldsNamed(named, (word) =>
          word === misspelt.word ? known.pathFor(misspelt.field) : undefined,
        ),
      }
    : sum && { label: "Calculate it instead", value: braced(sum) };
  return (
    <div className={classes.result} aria-live="polite" data-failed={Boolean(result?.error)}>
      {result?.error && (
        <>
          <CircleAlert size={13} />
          <span>{result.error}</span>
        </>
      )}
      {result && !result.error && (
        <>
          <Equal size={13} aria-label="gives" role="img" />
          <span>
            <b>{result.words}</b> <small>{result.type && describeType(result.type).name}</small>
          </span>
        </>
      )}
      {offer && (
        <Anchor
          component="button"
          type="button"
          size="xs"
          flex="none"
          ml="auto"
          onClick={() => onChange(offer.value)}
        >
          {offer.label}
        </Anchor>
      )}
    </div>
  );
}
