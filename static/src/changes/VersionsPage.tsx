import { Button, Tabs } from "@mantine/core";
import { ChartColumn, Pencil } from "lucide-react";
import { Link, useParams, useSearchParams } from "wouter";
import { RehearsalTab } from "../rehearsal/RehearsalTab";
import { PageBody } from "../ui/PageBody";
import { Awaited } from "../ui/States";
import { useRights, useSwitchTo } from "../workspace/current";
import { StandingNotice } from "./StandingNotice";
import { useStanding } from "./standing";
import { Versions } from "./Versions";

export default function VersionsPage() {
  const { id } = useParams<{ id: string }>();
  const { data: flow, error, refetch } = useStanding(id);
  const { canEdit } = useRights(flow?.workspace);
  const [search, setSearch] = useSearchParams();
  useSwitchTo(flow?.workspace);
  if (!flow) return <Awaited what="the flow" error={error} onRetry={refetch} />;
  const actions = (
    <>
      <Button
        variant="default"
        component={Link}
        href={`/flows/${id}/overview/`}
        leftSection={<ChartColumn size={15} />}
      >
        Overview
      </Button>
      <Button variant="default" component={Link} href={`/flows/${id}/`} leftSection={<Pencil size={15} />}>
        {canEdit ? "Edit flow" : "Open flow"}
      </Button>
    </>
  );
  return (
    <>
      <StandingNotice flowId={id} />
      <PageBody title={flow.name} lead="What changed, who changed it, and the way back." actions={actions}>
        <Tabs
          value={search.get("tab") === "rehearsal" ? "rehearsal" : "versions"}
          onChange={(tab) => setSearch(tab === "rehearsal" ? { tab } : {})}
          keepMounted={false}
        >
          <Tabs.List mb="lg">
            <Tabs.Tab value="versions">Versions</Tabs.Tab>
            <Tabs.Tab value="rehearsal">{canEdit ? "Rehearsal and tests" : "Tests"}</Tabs.Tab>
          </Tabs.List>
          <Tabs.Panel value="versions">
            <Versions flow={flow} />
          </Tabs.Panel>
          <Tabs.Panel value="rehearsal">
            <RehearsalTab flowId={id} canEdit={canEdit} />
          </Tabs.Panel>
        </Tabs>
      </PageBody>
    </>
  );
}
