import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Table } from "./queries";

/** Warns before a change that could break a flow. */
export function UsedBy({ table }: { table: Table }) {
  const { data: flows = [], error } = useQuery({
    queryKey: ["table-users", table.id],
    queryFn: () => api.get<{ name: string }[]>(`tables/${table.id}/flows/`),
  });
  if (error)
    return (
      <Alert color="yellow" p="sm">
        Circus could not tell which flows use this table. {error.message}
      </Alert>
    );
  if (flows.length === 0) return null;
  return (
    <Alert color="yellow" p="sm">
      This table is used by {flows.map(({ name }) => `“${name}”`).join(", ")}. A step that needs what you
      rename or remove fails until you change it too.
    </Alert>
  );
}
