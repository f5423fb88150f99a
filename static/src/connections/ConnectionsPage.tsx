import { Button, Paper, Text } from "@mantine/core";
import { Plug, Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { Confirm } from "../ui/Confirm";
import { PageBody } from "../ui/PageBody";
import { Awaited, EmptyState } from "../ui/States";
import { useInWorkspace, useRights } from "../workspace/current";
import { ConnectionDialog } from "./ConnectionDialog";
import { ConnectionLine } from "./ConnectionLine";
import classes from "./Connections.module.css";
import { type Connection, reloadConnections, useConnections } from "./queries";

export default function ConnectionsPage() {
  const { data, error, refetch } = useConnections();
  const connections = useInWorkspace(data);
  const [edited, setEdited] = useState<Connection | "new" | null>(null);
  const [doomed, setDoomed] = useState<Connection | null>(null);
  const add = useRights().canEdit && (
    <Button leftSection={<Plus size={16} />} onClick={() => setEdited("new")}>
      Add a connection
    </Button>
  );
  return (
    <PageBody title="Connections" lead="The accounts and keys that your flows sign in with." actions={add}>
      <Paper withBorder radius="lg">
        {!connections && <Awaited what="connections" error={error} onRetry={refetch} />}
        {connections?.length === 0 && (
          <EmptyState title="Nothing is connected yet" icon={Plug}>
            Add your mail account, chat, database or a web service once, and use it in any flow. Passwords are
            stored encrypted, and nobody can read them back.
          </EmptyState>
        )}
        <ul className={classes.list} aria-label="Connections">
          {connections?.map((connection) => (
            <ConnectionLine
              key={connection.id}
              connection={connection}
              onEdit={() => setEdited(connection)}
              onDelete={() => setDoomed(connection)}
            />
          ))}
        </ul>
      </Paper>
      {edited && (
        <ConnectionDialog connection={edited === "new" ? null : edited} onClose={() => setEdited(null)} />
      )}
      {doomed && (
        <Confirm
          title={`Delete “${doomed.name}”?`}
          verb="Delete"
          onConfirm={() => api.delete(`connections/${doomed.id}/`).then(reloadConnections)}
          onClose={() => setDoomed(null)}
        >
          <Text size="sm">
            Its secret is erased.
            {doomed.uses.length > 0 &&
              ` It is used in ${doomed.uses.map(({ name }) => `“${name}”`).join(", ")}.`}
          </Text>
        </Confirm>
      )}
    </PageBody>
  );
}
