import { Anchor, Stack } from "@mantine/core";
import { useState } from "react";
import { toTyped } from "../data/values";
import { useEditor } from "../editor/store";
import { InputWithResult } from "../panel/form/Formulas";
import { Labelled } from "../panel/form/Labelled";
import type { WidgetProps } from "../panel/form/setting";
import { PeopleInput } from "./PeopleInput";

const isFormula = (entry: string) => entry.includes("{{");

/** Addresses, and at most one formula that gives more. */
export default function People({ field, value, onChange }: WidgetProps) {
  const workspace = useEditor((state) => state.workspace);
  const entries = (Array.isArray(value) ? value : value ? [value] : []).map(toTyped);
  // What is typed into the formula's input is not a formula until its braces are there.
  const [typed, setTyped] = useState<string | null>(null);
  const formula =
    typed !== null && (typed === "" || entries.includes(typed)) ? typed : entries.find(isFormula);
  const named = entries.filter((entry) => entry !== formula);
  const change = (people: string[], fromData = formula) =>
    onChange(fromData ? [...people, fromData] : people);
  const offer = formula === undefined && (
    <Anchor component="button" type="button" size="xs" onClick={() => setTyped("")}>
      Take an address from the data
    </Anchor>
  );
  return (
    <Labelled field={field} aside={offer}>
      <Stack gap={8}>
        <PeopleInput aria-label={field.label} workspace={workspace} value={named} onChange={change} />
        {formula !== undefined && (
          <InputWithResult
            label={`${field.label}: address from the data`}
            placeholder="A field that holds an address"
            isText
            picksField
            value={formula}
            onChange={(next) => {
              setTyped(toTyped(next));
              change(named, toTyped(next));
            }}
          />
        )}
      </Stack>
    </Labelled>
  );
}
