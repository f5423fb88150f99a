import { Button, Group, Paper, Text } from "@mantine/core";
import { Database, Pencil, Plus, SearchX, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, withParameters } from "../api/client";
import { Scalar } from "../data/Scalar";
import { Confirm } from "../ui/Confirm";
import { ChoiceFilter, FlowFilter, SearchFilter, useFilter } from "../ui/Filters";
import { IconButton } from "../ui/IconButton";
import { Moment } from "../ui/Moment";
import { PageBody } from "../ui/PageBody";
import { EmptyState } from "../ui/States";
import { usePages } from "../ui/usePages";
import { useRights, useWorkspace } from "../workspace/current";
import { EntryDialog } from "./EntryDialog";
import { type Entry, ownerOf, SCOPE_CHOICES } from "./entries";
import classes from "./MemoryPage.module.css";

export default function MemoryPage() {
  const [search] = useFilter("search");
  const [scope] = useFilter("scope");
  const [flow] = useFilter("flow");
  const workspace = `${useWorkspace()?.id ?? ""}`;
  const { canEdit } = useRights();
  const { rows, notice, more, refetch } = usePages<Entry>(
    "memory",
    withParameters("memory/", { search, scope, flow, workspace }),
  );
  const [edited, setEdited] = useState<Entry | "new" | null>(null);
  const [doomed, setDoomed] = useState<Entry | null>(null);
  const add = canEdit && (
    <Button leftSection={<Plus size={16} />} onClick={() => setEdited("new")}>
      Add a value
    </Button>
  );
  return (
    <PageBody title="Memory" lead="What your flows remember from one run to the next." actions={add}>
      <Group gap="xs" mb="md">
        <SearchFilter label="Search by name" />
        <FlowFilter />
        <ChoiceFilter name="scope" label="Kept for" any="Kept for anything" choices={SCOPE_CHOICES} />
      </Group>
      <Paper withBorder radius="lg">
        {notice}
        {rows?.length === 0 && <Empty isFiltered={Boolean(search || scope || flow)} />}
        <ul className={classes.list} aria-label="Remembered values">
          {rows?.map((entry) => (
            <li key={entry.id}>
              <div className={classes.name}>
                <b>{entry.key}</b>
                <small>{ownerOf(entry)}</small>
              </div>
              <div className={classes.value}>
                <Scalar value={entry.value} />
                <small>
                  Changed <Moment at={entry.updatedAt} />
                  {entry.expiresAt && (
                    <>
                      , forgotten <Moment at={entry.expiresAt} />
                    </>
                  )}
                </small>
              </div>
              {canEdit && (
                <Group gap={2} wrap="nowrap" className={classes.actions}>
                  <IconButton label={`Edit ${entry.key}`} icon={Pencil} onClick={() => setEdited(entry)} />
                  <IconButton label={`Forget ${entry.key}`} icon={Trash2} onClick={() => setDoomed(entry)} />
                </Group>
              )}
            </li>
          ))}
        </ul>
        {more}
      </Paper>
      {edited && (
        <EntryDialog
          entry={edited === "new" ? null : edited}
          onSaved={refetch}
          onClose={() => setEdited(null)}
        />
      )}
      {doomed && (
        <Confirm
          title={`Forget “${doomed.key}”?`}
          verb="Forget"
          onConfirm={() => api.delete(`memory/${doomed.id}/`).then(() => refetch())}
          onClose={() => setDoomed(null)}
        >
          <Text size="sm">
            A flow that reads it will find nothing, and one that adds to it starts again from 0.
          </Text>
        </Confirm>
      )}
    </PageBody>
  );
}

function Empty({ isFiltered }: { isFiltered: boolean }) {
  return isFiltered ? (
    <EmptyState title="No value matches" icon={SearchX}>
      Try fewer letters, or clear the filters.
    </EmptyState>
  ) : (
    <EmptyState title="Nothing is remembered yet" icon={Database}>
      Add a Memory node to a flow and publish it, or add a value here for a flow to read. Test runs leave
      nothing behind.
    </EmptyState>
  );
}
