import { Anchor, Button, Group, NativeSelect } from "@mantine/core";
import { useState } from "react";
import { isJsonObject } from "../api/json";
import { toTyped } from "../data/values";
import { useEditor } from "../editor/store";
import { Labelled } from "../panel/form/Labelled";
import type { WidgetProps } from "../panel/form/setting";
import { useSampleContext } from "../panel/sample/context";
import { NewTable } from "./NewTable";
import { useTables } from "./queries";

export default function TableChoice({ field, value, onChange }: WidgetProps) {
  const workspace = useEditor((state) => state.workspace);
  const { data, error } = useTables();
  const tables = (data ?? []).filter((table) => table.workspace === workspace);
  const chosen = tables.find(({ id }) => id === value);
  const [isMaking, setIsMaking] = useState(false);
  const { input } = useSampleContext();
  const link = chosen && (
    <Anchor href={`/tables/${chosen.id}/`} target="_blank" size="xs">
      Open the table
    </Anchor>
  );
  return (
    <Labelled field={field} aside={link}>
      <Group gap={6} wrap="nowrap">
        <NativeSelect
          flex={1}
          error={error?.message}
          aria-label={field.label}
          data={[
            { value: "", label: !data || tables.length ? "Choose a table" : "No tables yet", disabled: true },
            ...tables.map(({ id, name }) => ({ value: id, label: name })),
          ]}
          value={chosen ? toTyped(value) : ""}
          onChange={(event) => onChange(event.currentTarget.value)}
        />
        <Button variant="default" onClick={() => setIsMaking(true)}>
          New table
        </Button>
      </Group>
      {isMaking && (
        <NewTable
          workspace={workspace}
          firstColumns={isJsonObject(input) ? Object.keys(input) : []}
          onMade={({ id }) => {
            onChange(id);
            setIsMaking(false);
          }}
          onClose={() => setIsMaking(false)}
        />
      )}
    </Labelled>
  );
}
