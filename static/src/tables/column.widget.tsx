import { NativeSelect } from "@mantine/core";
import { toTyped } from "../data/values";
import { Labelled } from "../panel/form/Labelled";
import type { WidgetProps } from "../panel/form/setting";
import { useColumns } from "./queries";

export default function ColumnChoice({ field, value, onChange, siblings }: WidgetProps) {
  const chosen = toTyped(value);
  const names = new Set([...useColumns(siblings.table).map(({ name }) => name), chosen].filter(Boolean));
  return (
    <Labelled field={field}>
      <NativeSelect
        aria-label={field.label}
        data={[{ value: "", label: field.required ? "Choose a column" : "No column" }, ...names]}
        value={chosen}
        onChange={(event) => onChange(event.currentTarget.value || undefined)}
      />
    </Labelled>
  );
}
