import { Anchor, Stack, Text, TextInput } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isJsonObject, type Json } from "../../api/json";
import { useTyped } from "../../data/useTyped";
import { nameInWords, toTyped } from "../../data/values";
import { IconButton } from "../../ui/IconButton";
import { FormulaInput } from "../formula/FormulaInput";
import { Result } from "../formula/Result";
import { onlyFormula } from "../formula/syntax";
import { aimAt } from "../formula/target";
import { AddButton } from "./AddButton";
import classes from "./Form.module.css";
import { Labelled } from "./Labelled";
import type { WidgetProps } from "./setting";

type Pair = [name: string, value: Json | undefined];

const BLANK: Pair = ["", undefined];

function toPairs(value: Json | undefined): Pair[] {
  const pairs = isJsonObject(value) ? Object.entries(value) : [];
  return pairs.length > 0 ? pairs : [BLANK];
}

/** The name of the field that a value consists of, whatever functions follow it. */
function sourceOf(value: Json | undefined): string | undefined {
  const [first, next] = onlyFormula(toTyped(value))?.tokens ?? [];
  const name = first && first.path.length > 1 && (!next || next.text === "|") && first.path.at(-1);
  return typeof name === "string" ? name : undefined;
}

/** A row without a name of its own is still saved, under its field's or a numbered one, so that nothing typed is lost. */
function savedNames(pairs: Pair[]): string[] {
  const names: string[] = [];
  for (const [typed, value] of pairs) {
    const wanted = typed.trim() || (value === undefined ? "" : (sourceOf(value) ?? "value"));
    let name = wanted;
    const isTaken = () =>
      names.includes(name) || (!typed.trim() && pairs.some(([other]) => other.trim() === name));
    for (let number = 2; name && isTaken(); number++) name = `${wanted}${number}`;
    names.push(name);
  }
  return names;
}

export function PairRows({
  label,
  value,
  onChange,
  setsFields,
}: Pick<WidgetProps, "value" | "onChange"> & { label: string; setsFields?: boolean }) {
  const [pairs, remember] = useTyped(value, toPairs);
  const names = savedNames(pairs);

  function change(next: Pair[]) {
    const entries = savedNames(next).flatMap((name, index) =>
      name ? [[name, next[index]?.[1] === undefined ? "" : next[index][1]]] : [],
    );
    const meaning = entries.length > 0 ? Object.fromEntries(entries) : undefined;
    remember(next.length > 0 ? next : [BLANK], meaning);
    onChange(meaning);
  }

  return (
    <Stack gap={8}>
      {[...pairs.entries()].map(([index, [name, held]]) => {
        const setValue = (next: Json | undefined) => change(pairs.with(index, [name, next]));
        const source = sourceOf(held);
        // Chips write `email` as "Email", so people type that and mean the field that is there.
        const meant =
          setsFields &&
          source &&
          source !== name &&
          nameInWords(source).toLowerCase() === name.trim().toLowerCase() &&
          source;
        return (
          <div key={index} className={classes.pair}>
            <TextInput
              aria-label={`${label}: name ${index + 1}`}
              placeholder={names[index] || "Name"}
              autoComplete="off"
              error={name.trim() !== "" && names[index] !== name.trim() && "Used above"}
              value={name}
              onFocus={({ currentTarget }) => aimAt(currentTarget.closest(`.${classes.pair}`))}
              onChange={(event) => change(pairs.with(index, [event.currentTarget.value, held]))}
            />
            <div>
              <FormulaInput
                label={`${label}: value ${index + 1}`}
                placeholder="Text, a field or a calculation"
                value={held}
                onChange={setValue}
              />
              <Result value={held} onChange={setValue} />
              {meant && (
                <Text size="xs" c="var(--warn)" role="status">
                  This adds a second field beside “{meant}”.{" "}
                  <Anchor
                    component="button"
                    type="button"
                    inherit
                    onClick={() => change(pairs.with(index, [meant, held]))}
                  >
                    Change that one instead
                  </Anchor>
                </Text>
              )}
            </div>
            <IconButton
              icon={Trash2}
              size={28}
              mt={4}
              label={`${label}: remove row ${index + 1}`}
              onClick={() => change(pairs.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <AddButton onAdd={() => change([...pairs, BLANK])}>Add another</AddButton>
    </Stack>
  );
}

/** Names and values in the given rows, or else one formula that gives them all. */
export function RowsOrFormula({
  field,
  value,
  onChange,
  children,
}: Pick<WidgetProps, "field" | "value" | "onChange"> & { children: ReactNode }) {
  const [wantsFormula, setWantsFormula] = useState(false);
  const hasRows = isJsonObject(value) && Object.keys(value).length > 0;
  const formula = isJsonObject(value) || value === "" ? undefined : (value ?? undefined);
  const isFormula = formula !== undefined || (wantsFormula && !hasRows);

  function change(next: Json | undefined, staysFormula = true) {
    setWantsFormula(staysFormula);
    if (next !== formula) onChange(next);
  }

  return (
    <Labelled field={field}>
      {isFormula ? (
        <div>
          <FormulaInput
            label={field.label}
            placeholder="A field that holds the names and values"
            value={formula}
            onChange={(next) => change(next)}
          />
          <Result value={formula} onChange={(next) => change(next)} />
        </div>
      ) : (
        children
      )}
      {!hasRows && (
        <Anchor component="button" type="button" size="xs" onClick={() => change(undefined, !isFormula)}>
          {isFormula ? "List them one by one" : "Take them from the data"}
        </Anchor>
      )}
    </Labelled>
  );
}

export function Pairs({ field, value, onChange, siblings }: WidgetProps) {
  return (
    <RowsOrFormula field={field} value={value} onChange={onChange}>
      <PairRows label={field.label} value={value} onChange={onChange} setsFields={siblings.keep === true} />
    </RowsOrFormula>
  );
}
