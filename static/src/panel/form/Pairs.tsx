import { Anchor, Stack, TextInput } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isJsonObject, type Json } from "../../api/json";
import { useTyped } from "../../data/useTyped";
import { IconButton } from "../../ui/IconButton";
import { FormulaInput } from "../formula/FormulaInput";
import { Result } from "../formula/Result";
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

/** A row without a name of its own is still saved, under a numbered one, so that nothing typed is lost. */
function savedNames(pairs: Pair[]): string[] {
  const names: string[] = [];
  for (const [typed, value] of pairs) {
    const wanted = typed.trim() || (value === undefined ? "" : "value");
    let name = wanted;
    for (let number = 2; name && names.includes(name); number++) name = `${wanted}${number}`;
    names.push(name);
  }
  return names;
}

export function PairRows({
  label,
  value,
  onChange,
}: Pick<WidgetProps, "value" | "onChange"> & { label: string }) {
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
        return (
          <div key={index} className={classes.pair}>
            <TextInput
              aria-label={`${label}: name ${index + 1}`}
              placeholder={names[index] || "Name"}
              autoComplete="off"
              error={name.trim() !== "" && names[index] !== name.trim() && "Used above"}
              value={name}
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

export function Pairs({ field, value, onChange }: WidgetProps) {
  return (
    <RowsOrFormula field={field} value={value} onChange={onChange}>
      <PairRows label={field.label} value={value} onChange={onChange} />
    </RowsOrFormula>
  );
}
