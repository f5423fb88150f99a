import { Modal, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { api } from "../api/client";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import { COLUMN_TYPES, type Column, remember, type Table } from "./queries";
import { UsedBy } from "./UsedBy";

const TYPE_CHOICES = Object.entries(COLUMN_TYPES).map(([value, label]) => ({ value, label }));

interface Props {
  table: Table;
  /** Without one, a column is added. */
  column?: Column;
  onClose: () => void;
}

export function ColumnDialog({ table, column, onClose }: Props) {
  const [name, setName] = useState(column?.name ?? "");
  const [type, setType] = useState<string>(column?.type ?? "text");
  const path = `tables/${table.id}/columns/`;
  const saving = useAction({
    mutationFn: () =>
      column ? api.put<Table>(`${path}${column.id}/`, { name, type }) : api.post<Table>(path, { name, type }),
    editing: column && {
      shown: column,
      read: async () =>
        (await api.get<Table>(`tables/${table.id}/`)).columns.find(({ id }) => id === column.id),
    },
    onSuccess: (changed) => {
      remember(changed);
      onClose();
    },
  });
  return (
    <Modal opened onClose={onClose} title={column ? "Change the column" : "Add a column"}>
      <Form action={saving} verb={column ? "Save" : "Add"}>
        <TextInput
          label="Name"
          required
          data-autofocus
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        <NativeSelect
          label="It holds"
          description="Choose Text for phone numbers, postcodes and anything else that may begin with 0."
          data={TYPE_CHOICES}
          value={type}
          onChange={(event) => setType(event.currentTarget.value)}
        />
        {column && type !== column.type && (
          <UsedBy table={table}>A step that saves what does not fit the new type will fail.</UsedBy>
        )}
      </Form>
    </Modal>
  );
}
