import { NativeSelect } from "@mantine/core";
import { toTyped } from "../data/values";
import { Labelled } from "../panel/form/Labelled";
import type { WidgetProps } from "../panel/form/setting";
import { columnChoices, useColumns } from "./queries";

export default function ColumnChoice({ field, value, onChange, siblings }: WidgetProps) {
  const chosen = toTyped(value);
  const choices = columnChoices(useColumns(siblings.table), chosen);
  return (
    <Labelled field={field}>
      <NativeSelect
        aria-label={field.label}
        data={[{ value: "", label: field.required ? "Choose a column" : "No column" }, ...choices]}
        value={chosen}
        onChange={(event) => onChange(event.currentTarget.value || undefined)}
      />
    </Labelled>
  );
}
