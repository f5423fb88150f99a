// biome-ignore-all lint/a11y: these are parts of a grid, which holds the focus and whose rows are placed freely
import { Menu, UnstyledButton, VisuallyHidden } from "@mantine/core";
import { Calendar, ChevronDown, Hash, SquareCheck, Type } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { Confirm } from "../ui/Confirm";
import { ColumnDialog } from "./ColumnDialog";
import classes from "./Grid.module.css";
import { COLUMN_TYPES, type Column, remember, type Table } from "./queries";
import { UsedBy } from "./UsedBy";

const ICONS = { text: Type, number: Hash, boolean: SquareCheck, date: Calendar };

function Heading({ table, column }: { table: Table; column: Column }) {
  const [dialog, setDialog] = useState<"change" | "remove" | null>(null);
  const Icon = ICONS[column.type];
  const name = (
    <>
      <Icon size={14} aria-hidden />
      <span title={`${column.name} (${COLUMN_TYPES[column.type]})`}>{column.name}</span>
    </>
  );
  if (!table.canEdit) return <div className={classes.heading}>{name}</div>;
  const remove = () => api.delete(`tables/${table.id}/columns/${column.id}/`) as Promise<unknown>;
  return (
    <>
      <Menu position="bottom-start">
        <Menu.Target>
          <UnstyledButton className={classes.heading}>
            {name}
            <ChevronDown size={13} style={{ marginLeft: "auto" }} />
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => setDialog("change")}>Rename or change type</Menu.Item>
          <Menu.Item color="red" disabled={table.columns.length === 1} onClick={() => setDialog("remove")}>
            Remove column
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {dialog === "change" && <ColumnDialog table={table} column={column} onClose={() => setDialog(null)} />}
      {dialog === "remove" && (
        <Confirm
          title={`Remove “${column.name}”?`}
          verb="Remove column"
          onConfirm={async () => remember((await remove()) as Table)}
          onClose={() => setDialog(null)}
        >
          Everything in this column is deleted for good.
          <UsedBy table={table}>A column that one of their steps needs cannot be removed.</UsedBy>
        </Confirm>
      )}
    </>
  );
}

export function Headings({ table }: { table: Table }) {
  return (
    <div role="row" aria-rowindex={1}>
      <div role="columnheader">
        <VisuallyHidden>Row</VisuallyHidden>
      </div>
      {table.columns.map((column) => (
        <div key={column.id} role="columnheader">
          <Heading table={table} column={column} />
        </div>
      ))}
    </div>
  );
}
