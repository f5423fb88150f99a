import { Button, Stack, Tabs } from "@mantine/core";
import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { Section } from "../account/Section";
import { useMe, type Workspace } from "../account/useMe";
import { Retention } from "../housekeeping/Retention";
import { AlertSettings } from "../recovery/AlertSettings";
import { useFilter } from "../ui/Filters";
import { PageBody } from "../ui/PageBody";
import { Awaited } from "../ui/States";
import { AuditTrail } from "./AuditTrail";
import { useRights, useWorkspace } from "./current";
import { Invitations } from "./Invitations";
import { Members } from "./Members";
import { NameDialog } from "./NameDialog";
import { NoWorkspace } from "./NoWorkspace";

export default function WorkspacePage() {
  const { data: me, error, refetch } = useMe();
  const workspace = useWorkspace();
  const { canOwn } = useRights();
  const [dialog, setDialog] = useState<"rename" | "new" | null>(null);
  const actions = (
    <>
      {canOwn && (
        <Button variant="default" leftSection={<Pencil size={15} />} onClick={() => setDialog("rename")}>
          Rename
        </Button>
      )}
      {me?.mayMakeWorkspace && (
        <Button variant="default" leftSection={<Plus size={16} />} onClick={() => setDialog("new")}>
          New workspace
        </Button>
      )}
    </>
  );
  return (
    <PageBody
      title={workspace?.name ?? "Workspace"}
      lead={
        workspace &&
        `The people who share these flows, tables and connections. Your role is ${workspace.role}.`
      }
      actions={actions}
    >
      {!me && <Awaited what="the workspace" error={error} onRetry={refetch} />}
      {me && !workspace && <NoWorkspace />}
      {workspace &&
        (canOwn ? (
          <OwnersTabs key={workspace.id} workspace={workspace} />
        ) : (
          <Settings workspace={workspace} />
        ))}
      {dialog && (
        <NameDialog workspace={dialog === "rename" ? workspace : undefined} onClose={() => setDialog(null)} />
      )}
    </PageBody>
  );
}

function OwnersTabs({ workspace }: { workspace: Workspace }) {
  const [tab, setTab] = useFilter("tab");
  return (
    <Tabs
      value={tab === "audit" ? tab : "settings"}
      onChange={(next) => setTab(next === "audit" ? next : "")}
      keepMounted={false}
    >
      <Tabs.List mb="md">
        <Tabs.Tab value="settings">People and settings</Tabs.Tab>
        <Tabs.Tab value="audit">Audit trail</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value="settings">
        <Settings workspace={workspace} />
      </Tabs.Panel>
      <Tabs.Panel value="audit">
        <AuditTrail workspaceId={workspace.id} />
      </Tabs.Panel>
    </Tabs>
  );
}

function Settings({ workspace }: { workspace: Workspace }) {
  const { canOwn } = useRights(workspace.id);
  return (
    <Stack>
      <Members workspace={workspace} />
      {canOwn && <Invitations workspaceId={workspace.id} />}
      <Section title="Alerts" lead="Who hears when a flow starts failing, unless the flow says otherwise.">
        <AlertSettings workspaceId={workspace.id} />
      </Section>
      <Section title="Keeping runs" lead="How long history is kept, unless a flow says otherwise.">
        <Retention workspaceId={workspace.id} />
      </Section>
    </Stack>
  );
}
