import { Menu } from "@mantine/core";
import { Archive, ArchiveRestore, ChartColumn, FolderInput, GitCompare, Pause, Play } from "lucide-react";
import { lazy, useState } from "react";
import { Link } from "wouter";
import { Boundary } from "../ui/Boundary";
import { toastError } from "../ui/toast";
import { useRights } from "../workspace/current";
import { changeStanding, type Standing, useOtherWorkspaces } from "./standing";

const StandingDialog = lazy(() => import("./StandingDialog"));

export type Asked = "pause" | "archive" | "move";

/** What the flow list's menu and the editor's share. The dialog goes outside the menu, which closes. */
export function useFlowActions(flow: Omit<Standing, "callers"> | undefined, save = async () => {}) {
  const { canRun, canEdit } = useRights(flow?.workspace);
  const hasOtherWorkspace = useOtherWorkspaces(flow?.workspace).length > 0;
  const [asked, ask] = useState<Asked | null>(null);
  if (!flow) return {};
  const { id, paused, archived, version } = flow;
  const once = (verb: "resume" | "unarchive") => () => changeStanding(id, verb).catch(toastError);
  const offered = [
    canRun && !paused && version !== null && { label: "Pause", Icon: Pause, act: () => ask("pause") },
    canRun && paused && !archived && { label: "Resume", Icon: Play, act: once("resume") },
    canEdit &&
      hasOtherWorkspace && {
        label: "Move to another workspace",
        Icon: FolderInput,
        act: () => save().then(() => ask("move"), toastError),
      },
    canEdit && !archived && { label: "Archive", Icon: Archive, act: () => ask("archive") },
    canEdit && archived && { label: "Bring it back", Icon: ArchiveRestore, act: once("unarchive") },
  ];
  return {
    links: (
      <>
        <Menu.Item component={Link} href={`/flows/${id}/overview/`} leftSection={<ChartColumn size={15} />}>
          Overview
        </Menu.Item>
        <Menu.Item component={Link} href={`/flows/${id}/versions/`} leftSection={<GitCompare size={15} />}>
          Versions and tests
        </Menu.Item>
      </>
    ),
    actions: offered.map(
      (item) =>
        item && (
          <Menu.Item key={item.label} leftSection={<item.Icon size={15} />} onClick={item.act}>
            {item.label}
          </Menu.Item>
        ),
    ),
    dialog: (
      <Boundary closeDialog={() => ask(null)}>
        {asked && <StandingDialog flow={flow} asked={asked} onClose={() => ask(null)} />}
      </Boundary>
    ),
  };
}
