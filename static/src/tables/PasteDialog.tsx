import { Button, Modal } from "@mantine/core";
import { useState } from "react";
import type { Grid } from "../data/grid";
import { counted } from "../data/values";
import { Form } from "../ui/Form";
import { toast } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { PastedCells } from "./PastedCells";
import { pastedRows } from "./pasting";
import { changeRows, type Table } from "./queries";

export function PasteDialog({ table, onClose }: { table: Table; onClose: () => void }) {
  const [block, setBlock] = useState<Grid>([]);
  const adding = useAction({
    mutationFn: async () => changeRows(table.id, { add: pastedRows(block, table.columns, 0), asTyped: true }),
    onSuccess: (added) => {
      toast(`${counted(added.length, "row")} added at the end.`);
      onClose();
    },
  });
  const button = (
    <Button type="submit" ml="auto" disabled={block.length === 0} loading={adding.isPending}>
      Add the rows
    </Button>
  );
  return (
    <Modal opened onClose={onClose} title="Paste rows" size="lg">
      <Form action={adding} buttons={button}>
        <PastedCells
          label="Rows from a spreadsheet"
          description="They fill the columns from the left. If the first line holds the columns’ names, any order will do."
          onChange={setBlock}
        />
      </Form>
    </Modal>
  );
}
