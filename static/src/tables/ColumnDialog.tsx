import { Modal, NativeSelect, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import { Form } from "../ui/Form";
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
  const saving = useMutation({
    mutationFn: () =>
      column ? api.put<Table>(`${path}${column.id}/`, { name, type }) : api.post<Table>(path, { name, type }),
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
        {column && <UsedBy table={table} />}
      </Form>
    </Modal>
  );
}
