import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Table } from "./queries";

/** Names the flows that use the table, followed by what the change means for them. */
export function UsedBy({ table, children }: { table: Table; children: string }) {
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
      This table is used by {flows.map(({ name }) => `“${name}”`).join(", ")}. {children}
    </Alert>
  );
}
