import { CloseButton, NativeSelect, Stack, Text } from "@mantine/core";
import { isJsonObject, type Json } from "../api/json";
import classes from "../panel/form/Form.module.css";
import { InputWithResult } from "../panel/form/Formulas";
import { RowsOrFormula } from "../panel/form/Pairs";
import { type WidgetProps, withSetting } from "../panel/form/setting";
import { useColumnNames } from "./queries";

/** A formula for each of some of the chosen table's columns. */
export default function ColumnValues({ field, value, onChange, siblings }: WidgetProps) {
  const given = isJsonObject(value) ? value : {};
  const unused = useColumnNames(siblings.table).filter((name) => !Object.hasOwn(given, name));
  const set = (name: string, next: Json | undefined) => onChange(withSetting(given, name, next));
  const move = (from: string, to: string) =>
    onChange(
      Object.fromEntries(Object.entries(given).map(([name, held]) => [name === from ? to : name, held])),
    );
  return (
    <RowsOrFormula field={field} value={value} onChange={onChange}>
      <Stack gap={8}>
        {Object.entries(given).map(([name, held]) => (
          <div key={name} className={classes.pair}>
            <NativeSelect
              aria-label={`${field.label}: the column ${name}`}
              data={[name, ...unused]}
              value={name}
              onChange={(event) => move(name, event.currentTarget.value)}
            />
            <InputWithResult
              label={`${field.label}: ${name}`}
              placeholder="Empty"
              value={held}
              onChange={(next) => set(name, next ?? "")}
            />
            <CloseButton
              mt={4}
              aria-label={`${field.label}: remove ${name}`}
              onClick={() => set(name, undefined)}
            />
          </div>
        ))}
        {unused.length > 0 && (
          <NativeSelect
            mr="auto"
            aria-label={`${field.label}: add a column`}
            data={[{ value: "", label: "Add a column…" }, ...unused]}
            value=""
            onChange={(event) => set(event.currentTarget.value, "")}
          />
        )}
        {!siblings.table && (
          <Text c="dimmed" size="sm">
            Choose the table first.
          </Text>
        )}
      </Stack>
    </RowsOrFormula>
  );
}
