import { CloseButton, NativeSelect, Stack, Text } from "@mantine/core";
import { isJsonObject, type Json } from "../api/json";
import classes from "../panel/form/Form.module.css";
import { InputWithResult } from "../panel/form/Formulas";
import { RowsOrFormula } from "../panel/form/Pairs";
import { type WidgetProps, withSetting } from "../panel/form/setting";
import { braced, pathText } from "../panel/formula/syntax";
import { useSampleContext } from "../panel/sample/context";
import { columnChoices, columnNamed, useColumns } from "./queries";

/** A formula for each of some of the chosen table's columns. */
export default function ColumnValues({ field, value, onChange, siblings }: WidgetProps) {
  const given = isJsonObject(value) ? value : {};
  const { known } = useSampleContext();
  const columns = useColumns(siblings.table);
  const isYesOrNo = (name: string) => columnNamed(columns, name)?.type === "boolean";
  const unused = columnChoices(columns, "", Object.keys(given));
  const set = (name: string, next: Json | undefined) => onChange(withSetting(given, name, next));
  const move = (from: string, to: string) =>
    onChange(
      Object.fromEntries(Object.entries(given).map(([name, held]) => [name === from ? to : name, held])),
    );

  /** The column by which a row is found needs a value too, and mostly has it in the field of the same name. */
  function add(name: string) {
    const { key } = siblings;
    if (typeof key !== "string" || key === "" || Object.hasOwn(given, key)) return set(name, "");
    const field = known.named(key);
    onChange({ ...given, [name]: "", [key]: field ? braced(pathText(field.path)) : "" });
  }

  return (
    <RowsOrFormula field={field} value={value} onChange={onChange}>
      <Stack gap={8}>
        {Object.entries(given).map(([name, held]) => (
          <div key={name} className={classes.pair}>
            <NativeSelect
              aria-label={`${field.label}: the column ${name}`}
              data={columnChoices(columns, name, Object.keys(given))}
              value={name}
              onChange={(event) => move(name, event.currentTarget.value)}
            />
            <InputWithResult
              label={`${field.label}: ${name}`}
              placeholder={isYesOrNo(name) ? "yes or no; empty is no" : "Empty"}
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
            onChange={(event) => add(event.currentTarget.value)}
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
