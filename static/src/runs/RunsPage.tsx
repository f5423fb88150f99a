import { Button, Paper, Stack } from "@mantine/core";
import { ChartColumn, Download, Link2, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useSearch } from "wouter";
import { useMe } from "../account/useMe";
import { withParameters } from "../api/client";
import { useFlows } from "../api/queries";
import { Batches } from "../recovery/Batches";
import { BulkActions } from "../recovery/BulkActions";
import { OpenAlerts } from "../recovery/OpenAlerts";
import { Notices } from "../triggers/Notices";
import { useFilter } from "../ui/Filters";
import { PageBody } from "../ui/PageBody";
import { EmptyState } from "../ui/States";
import { useCopy } from "../ui/useCopy";
import { useRights, useSwitchTo, useWorkspace } from "../workspace/current";
import { RunFilters } from "./RunFilters";
import { RunList } from "./RunList";
import { runsAddress, useRunFilters, withTries } from "./view";

/** A shared address opens in its own workspace, and then leaves the choice to the top bar again. */
function useWorkspaceOfAddress(flowId: string | undefined): string {
  const [named, setNamed] = useFilter("workspace");
  const ofFlow = useFlows().data?.find(({ id }) => id === flowId)?.workspace;
  useSwitchTo(ofFlow ?? Number(named));
  useEffect(() => {
    if (named) setNamed("");
  });
  return String(useWorkspace()?.id ?? "");
}

export default function RunsPage() {
  const filters = useRunFilters();
  const workspace = useWorkspaceOfAddress(filters.flow);
  const asked = withTries(filters.flow || !workspace ? filters : { ...filters, workspace });
  const query = new URLSearchParams(asked).toString();
  const shared = withParameters("/runs/", {
    ...Object.fromEntries(new URLSearchParams(useSearch())),
    workspace,
  });
  const { copied, copy } = useCopy();
  const isReady = !useMe().isPending;
  const { canRun } = useRights();

  // What was ticked in another view is out of sight, and must not be acted on.
  const [ticked, setTicked] = useState({ query, ids: [] as string[] });
  const ids = ticked.query === query ? ticked.ids : [];
  const tick = (ids: string[]) => setTicked({ query, ids });

  const bulk = <BulkActions query={query} runIds={ids} onStarted={() => tick([])} />;

  const actions = (
    <>
      {filters.flow && (
        <Button
          variant="default"
          component={Link}
          href={`/flows/${encodeURIComponent(filters.flow)}/overview/`}
          leftSection={<ChartColumn size={15} />}
        >
          Overview
        </Button>
      )}
      <Button
        variant="default"
        leftSection={<Link2 size={15} />}
        onClick={() => copy(location.origin + shared)}
      >
        {copied ? "Copied" : "Copy link"}
      </Button>
      <Button
        variant="default"
        component="a"
        href={`/api/v1/runs/export/?${query}`}
        leftSection={<Download size={15} />}
        download
      >
        Export CSV
      </Button>
    </>
  );
  // In “order 10452”, the run may well call its number something else.
  const numbers = filters.search?.match(/[^\s"]*\d[^\s"]*/g)?.join(" ");
  const wider = numbers !== filters.search?.trim() && numbers;
  const showAll = (
    <Button
      variant="default"
      component={Link}
      href={wider ? runsAddress({ ...filters, search: wider }) : "/runs/"}
    >
      {wider ? `Search for “${wider}” alone` : "Clear the filters"}
    </Button>
  );
  const noMatch = Object.keys(filters).some((name) => name !== "flow") && (
    <EmptyState title="No run matches" icon={SearchX} action={showAll}>
      Search finds the runs whose message or input holds every word that you type.
    </EmptyState>
  );
  return (
    <PageBody title="Runs" lead="Every time a flow ran, how it ended, and why." actions={actions}>
      <Stack>
        <RunFilters filters={filters} />
        {/* An alert quotes some other run, and would be taken for what the search found. */}
        {!filters.search && <OpenAlerts flowId={filters.flow} />}
        <Batches />
        <Notices flowId={filters.flow} />
        <Paper withBorder radius="lg" style={{ overflow: "hidden" }}>
          {isReady && (
            <RunList
              flowId={filters.flow}
              filters={asked}
              empty={noMatch}
              ticking={canRun ? { ids, onChange: tick, actions: bulk } : undefined}
            />
          )}
        </Paper>
      </Stack>
    </PageBody>
  );
}
