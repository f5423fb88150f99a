import { Button, Group, Text } from "@mantine/core";
import { ClipboardPaste, Plus, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { counted } from "../data/values";
import { Confirm } from "../ui/Confirm";
import { IconButton } from "../ui/IconButton";
import { ColumnDialog } from "./ColumnDialog";
import { PasteDialog } from "./PasteDialog";
import type { Row, Table } from "./queries";
import type { GridChanges } from "./useChanges";

interface Props {
  table: Table;
  /** Of the rows that the search finds. */
  count: number | undefined;
  changes: GridChanges;
  chosen: Row[];
  onUnchoose: () => void;
  onAddRow?: () => void;
}

export function GridBar({ table, count, changes, chosen, onUnchoose, onAddRow }: Props) {
  const [dialog, setDialog] = useState<"column" | "paste" | "delete" | null>(null);
  const close = () => setDialog(null);
  const small = { variant: "default", size: "xs" };
  return (
    <Group gap={6} mb="xs">
      {table.canEdit && (
        <>
          <Button {...small} leftSection={<Plus size={14} />} disabled={!onAddRow} onClick={onAddRow}>
            Add row
          </Button>
          <Button {...small} leftSection={<Plus size={14} />} onClick={() => setDialog("column")}>
            Add column
          </Button>
          <Button {...small} leftSection={<ClipboardPaste size={14} />} onClick={() => setDialog("paste")}>
            Paste rows
          </Button>
          <IconButton label="Undo" icon={Undo2} disabled={!changes.canUndo} onClick={changes.undo} />
        </>
      )}
      {chosen.length > 0 && (
        <Button
          size="xs"
          color="red"
          variant="light"
          leftSection={<Trash2 size={14} />}
          onClick={() => setDialog("delete")}
        >
          Delete {counted(chosen.length, "row")}
        </Button>
      )}
      <Text c="dimmed" size="xs" ml="auto" role="status">
        {changes.isSaving ? "Saving…" : count === undefined ? "Loading…" : counted(count, "row")}
      </Text>
      {dialog === "column" && <ColumnDialog table={table} onClose={close} />}
      {dialog === "paste" && <PasteDialog table={table} onClose={close} />}
      {dialog === "delete" && (
        <Confirm
          title={`Delete ${counted(chosen.length, "row")}?`}
          verb="Delete"
          onConfirm={() => changes.remove(chosen).then(onUnchoose)}
          onClose={close}
        >
          This cannot be undone.
        </Confirm>
      )}
    </Group>
  );
}
