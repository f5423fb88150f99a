import { Button, FileButton, Text, TextInput } from "@mantine/core";
import { LayoutGrid, Plus, Search, Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useMe } from "../account/useMe";
import { createAndOpen, UNTITLED } from "../api/flows";
import { parseJson } from "../api/json";
import { useFlows } from "../api/queries";
import type { FlowFile, FlowRow } from "../api/types";
import { ownTimeZone } from "../data/timeZone";
import { Notices } from "../triggers/Notices";
import { PageBody } from "../ui/PageBody";
import { Awaited, EmptyState } from "../ui/States";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { useInWorkspace, useRights } from "../workspace/current";
import { NoWorkspace } from "../workspace/NoWorkspace";
import { Examples } from "./Examples";
import { FlowLine } from "./FlowLine";
import classes from "./Flows.module.css";

const NEW_FLOW: FlowFile = {
  name: UNTITLED,
  // “Today” and “08:00” mean the author's own.
  settings: { timeZone: ownTimeZone() },
  nodes: [{ nodeId: "start", type: "START", position: [0, 0] }],
  edges: [],
};
const FEWEST_TO_SEARCH = 6;

async function importFlow(file: File): Promise<void> {
  const content = await file
    .text()
    .then(parseJson)
    .catch(() => {
      throw new Error(
        `“${file.name}” is not a flow file. Choose a .json file that was exported from Circus.`,
      );
    });
  await createAndOpen(content);
}

function Lines({ label, flows }: { label: string; flows: FlowRow[] }) {
  if (!flows.length) return null;
  return (
    <ul className={classes.list} aria-label={label}>
      {flows.map((flow) => (
        <FlowLine key={flow.id} flow={flow} />
      ))}
    </ul>
  );
}

function FlowList({ flows }: { flows: FlowRow[] }) {
  const [query, setQuery] = useState("");
  const found = flows.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(query.trim().toLowerCase()),
  );
  const archived = found.filter((flow) => flow.archived);
  return (
    <>
      {(flows.length >= FEWEST_TO_SEARCH || query) && (
        <TextInput
          type="search"
          aria-label="Search flows"
          placeholder="Search flows"
          mb="sm"
          maw={320}
          leftSection={<Search size={15} />}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      <Lines label="Flows" flows={found.filter((flow) => !flow.archived)} />
      {archived.length > 0 && (
        <details className={classes.archive}>
          <summary>Archive ({archived.length})</summary>
          <Lines label="Archive" flows={archived} />
        </details>
      )}
      {!found.length && (
        <Text c="dimmed" size="sm" mb="xl">
          No flow has that in its name or description. Try fewer words.
        </Text>
      )}
    </>
  );
}

export default function FlowsPage() {
  const { data, error, refetch } = useFlows();
  const flows = useInWorkspace(data);
  const { canEdit } = useRights();
  const creating = useAction({ mutationFn: createAndOpen, onError: toastError });
  const isInNone = useMe().data?.workspaces.length === 0;
  if (isInNone) return <NoWorkspace />;
  const actions = (
    <>
      <FileButton
        accept=".json,application/json"
        inputProps={{ value: "" }}
        onChange={(file) => file && importFlow(file).catch(toastError)}
      >
        {(props) => (
          <Button variant="default" leftSection={<Upload size={15} />} {...props}>
            Import
          </Button>
        )}
      </FileButton>
      <Button variant="default" component={Link} href="/gallery/" leftSection={<LayoutGrid size={15} />}>
        Start from a template
      </Button>
      <Button
        leftSection={<Plus size={16} />}
        loading={creating.isPending}
        onClick={() => creating.mutate(NEW_FLOW)}
      >
        New flow
      </Button>
    </>
  );
  return (
    <PageBody
      title="Flows"
      lead="A flow is a job that you draw once, step by step, and Circus carries out."
      actions={canEdit && actions}
    >
      <div className={classes.notices}>
        <Notices />
      </div>
      {!flows && <Awaited what="your flows" error={error} onRetry={refetch} />}
      {flows && flows.length > 0 && <FlowList flows={flows} />}
      {flows && canEdit && <Examples first={flows.length === 0} />}
      {flows?.length === 0 && !canEdit && (
        <EmptyState title="No flows yet">They appear here once an editor has made some.</EmptyState>
      )}
    </PageBody>
  );
}
