import { Button, Text } from "@mantine/core";
import { Plus, Table2 } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { counted } from "../data/values";
import classes from "../flows/Flows.module.css";
import { Moment } from "../ui/Moment";
import { PageBody } from "../ui/PageBody";
import { Awaited, EmptyState } from "../ui/States";
import { useInWorkspace, useRights } from "../workspace/current";
import { NewTable } from "./NewTable";
import { useTables } from "./queries";
import { TablePage } from "./TablePage";

function TableList() {
  const { data, error, refetch } = useTables();
  const tables = useInWorkspace(data);
  const [isMaking, setIsMaking] = useState(false);
  const button = useRights().canEdit && (
    <Button leftSection={<Plus size={16} />} onClick={() => setIsMaking(true)}>
      New table
    </Button>
  );
  return (
    <PageBody
      title="Tables"
      lead="Lists that you edit like a spreadsheet, and that flows can read and add to."
      actions={button}
    >
      {!tables && <Awaited what="your tables" error={error} onRetry={refetch} />}
      {tables?.length === 0 && (
        <EmptyState title="No tables yet" icon={Table2}>
          Make one for your customers, prices or appointments. A flow reaches it with Find rows, Add rows and
          Update rows.
        </EmptyState>
      )}
      {tables && tables.length > 0 && (
        <ul className={classes.list} aria-label="Tables">
          {tables.map((table) => (
            <li key={table.id} className={classes.line}>
              <Link href={`/tables/${table.id}/`}>
                <strong>{table.name}</strong>
                <span>
                  {counted(table.rowCount, "row")} · {table.columns.map(({ name }) => name).join(", ")}
                </span>
              </Link>
              <Text c="dimmed" size="xs" pr={6} visibleFrom="xs">
                Changed <Moment at={table.updatedAt} />
              </Text>
            </li>
          ))}
        </ul>
      )}
      {isMaking && (
        <NewTable onMade={({ id }) => navigate(`/tables/${id}/`)} onClose={() => setIsMaking(false)} />
      )}
    </PageBody>
  );
}

export default function TablesPage() {
  const { id } = useParams();
  return id ? <TablePage id={id} /> : <TableList />;
}
