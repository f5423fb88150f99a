import { Anchor, Group, Menu, Modal, TextInput, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Ellipsis } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { ApiError, api } from "../api/client";
import { queryClient } from "../api/queries";
import { counted } from "../data/values";
import { Confirm } from "../ui/Confirm";
import { SearchFilter, useFilter } from "../ui/Filters";
import { Form } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { ErrorState, Loading } from "../ui/States";
import { useAction } from "../ui/useAction";
import { useSwitchTo } from "../workspace/current";
import { Grid } from "./Grid";
import classes from "./Grid.module.css";
import { remember, type Table, useTable } from "./queries";
import { UsedBy } from "./UsedBy";

function Rename({ table, onClose }: { table: Table; onClose: () => void }) {
  const [name, setName] = useState(table.name);
  const saving = useAction({
    mutationFn: () => api.put<Table>(`tables/${table.id}/`, { name }).then(remember),
    editing: { shown: table.name, read: async () => (await api.get<Table>(`tables/${table.id}/`)).name },
    onSuccess: onClose,
  });
  return (
    <Modal opened onClose={onClose} title="Rename the table">
      <Form action={saving} verb="Rename">
        <TextInput
          label="Name"
          required
          data-autofocus
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
      </Form>
    </Modal>
  );
}

function TableMenu({ table }: { table: Table }) {
  const [dialog, setDialog] = useState<"rename" | "delete" | null>(null);
  async function remove() {
    await api.delete(`tables/${table.id}/`);
    queryClient.removeQueries({ queryKey: ["tables"] });
    navigate("/tables/");
  }
  return (
    <>
      <Menu position="bottom-start">
        <Menu.Target>
          <IconButton label="More for this table" icon={Ellipsis} />
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => setDialog("rename")}>Rename</Menu.Item>
          <Menu.Item color="red" onClick={() => setDialog("delete")}>
            Delete table
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {dialog === "rename" && <Rename table={table} onClose={() => setDialog(null)} />}
      {dialog === "delete" && (
        <Confirm
          title={`Delete “${table.name}”?`}
          verb="Delete table"
          onConfirm={remove}
          onClose={() => setDialog(null)}
        >
          The table and its {counted(table.rowCount, "row")} are deleted for good.
          <UsedBy table={table}>It cannot be deleted while they use it.</UsedBy>
        </Confirm>
      )}
    </>
  );
}

export function TablePage({ id }: { id: string }) {
  const { data: table, error, refetch } = useTable(id);
  const [search] = useFilter("search");
  useDocumentTitle(`${table?.name ?? "Table"} · Circus`);
  useSwitchTo(table?.workspace);
  const isGone = error instanceof ApiError && error.status === 404;
  if (error && (isGone || !table)) return <ErrorState error={error} onRetry={refetch} />;
  if (!table) return <Loading what="the table" />;
  return (
    <div className={classes.page}>
      <Group gap="xs" mb="sm">
        <Group gap={8} wrap="nowrap" flex="20 1 auto" miw={0}>
          <Anchor component={Link} href="/tables/" c="dimmed" flex="none">
            Tables ›
          </Anchor>
          <Title order={1} size="h2" lineClamp={1}>
            {table.name}
          </Title>
          {table.canEdit && <TableMenu table={table} />}
        </Group>
        <SearchFilter label="Search rows" />
      </Group>
      <Grid key={search} table={table} search={search} />
    </div>
  );
}
