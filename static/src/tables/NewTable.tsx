import { TagsInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import type { Grid } from "../data/grid";
import { Form } from "../ui/Form";
import { InnerModal } from "../ui/InnerModal";
import { useAction } from "../ui/useAction";
import { currentWorkspaceId } from "../workspace/current";
import { likelyType } from "./likelyType";
import { PastedCells } from "./PastedCells";
import type { Table } from "./queries";

interface Props {
  workspace?: number;
  firstColumns?: string[];
  onMade: (table: Table) => void;
  onClose: () => void;
}

export function NewTable({ workspace: fixed, firstColumns = [], onMade, onClose }: Props) {
  const [name, setName] = useState("");
  const [typed, setTyped] = useState(firstColumns);
  const [[headings, ...rows], setBlock] = useState<Grid>([]);
  const names = headings?.map((heading, at) => heading.trim() || `Column ${at + 1}`) ?? typed;
  const making = useAction({
    mutationFn: async () => {
      const columns = (names.length ? names : ["Name"]).map((column, at) => ({
        name: column,
        type: likelyType(rows.map((row) => row[at])),
      }));
      const workspace = fixed ?? (await currentWorkspaceId());
      const table = await api.post<Table>("tables/", { name, workspace, columns, rows });
      await queryClient.invalidateQueries({ queryKey: ["tables"] });
      return table;
    },
    onSuccess: onMade,
  });
  return (
    <InnerModal onClose={onClose} title="New table">
      <Form action={making} verb="Make the table">
        <TextInput
          label="Name"
          placeholder="Customers"
          required
          data-autofocus
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        <TagsInput
          label="Columns"
          description="Press Enter after each. You can add more later."
          disabled={headings !== undefined}
          value={names}
          onChange={setTyped}
        />
        <PastedCells
          label="Or paste from a spreadsheet"
          description="The first line names the columns."
          onChange={setBlock}
        />
      </Form>
    </InnerModal>
  );
}
