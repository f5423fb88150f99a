import { replaceEqualDeep } from "@tanstack/react-query";
import { api } from "../../api/client";
import { catalogQuery, queryClient } from "../../api/queries";
import type { Flow } from "../../api/types";
import { toast } from "../../ui/toast";
import { switchWorkspace } from "../../workspace/current";
import { openNode, replaceFile, useEditor } from "../store";
import { Autosave, type Choices, type Screen } from "./Autosave";
import { readBackups } from "./backups";
import { guardLeaving, leftUnsaved, saveAfterClosing } from "./leaving";
import { watchPresence } from "./presence";
import { carryIntoUndo } from "./sharedUndo";

let current: Autosave | null = null;

/** Saves now. Resolves once the server holds what is on screen, and rejects if it cannot. */
export async function flush(): Promise<void> {
  await current?.flush();
}

export function settleConflicts(choices: Choices): void {
  current?.choose(choices);
}

function showReply({
  cards,
  problems,
  endings,
  removedLabels,
  version,
  unpublishedChanges,
  canEdit,
}: Flow): void {
  const said = { cards, problems, endings, removedLabels, version, unpublishedChanges, canEdit };
  useEditor.setState((state) => replaceEqualDeep(state, { ...state, ...said }));
}

const screen: Screen = {
  showReply,
  showState: (state) =>
    useEditor.setState(({ saveState }) => ({ saveState: replaceEqualDeep(saveState, state) })),
  showFile(file, foreign) {
    if (foreign) carryIntoUndo(useEditor.getState().file, file);
    replaceFile(file);
    if (!file.nodes.some((node) => node.nodeId === useEditor.getState().openNodeId)) openNode(null);
  },
};

async function restoreBackups(autosave: Autosave, flowId: string): Promise<void> {
  await autosave.flush();
  for (const backup of readBackups(flowId)) {
    autosave.restore(backup);
    if (backup.partial)
      toast(
        "Your unsaved changes are back, but for an address, header or body that may hold a secret. Type that again.",
      );
    await autosave.flush();
  }
}

/** Loads a flow into the store, and keeps it saved until the signal says that the editor has closed. */
export async function openFlow(flowId: string, signal: AbortSignal): Promise<void> {
  const left = await leftUnsaved(flowId);
  const [flow, { kinds }] = await Promise.all([
    api.get<Flow>(`flows/${flowId}/`, { signal }),
    queryClient.ensureQueryData(catalogQuery),
  ]);
  signal.throwIfAborted();
  switchWorkspace(flow.workspace);
  const autosave = left ?? new Autosave(flow, kinds);
  useEditor.setState({
    ...useEditor.getInitialState(),
    flowId,
    workspace: flow.workspace,
    file: autosave.file,
  });
  useEditor.temporal.getState().clear();
  showReply(flow);

  const announceSave = watchPresence(flowId, (revision) => autosave.hearOf(revision), signal);
  autosave.screen = screen;
  current = autosave;
  autosave.hearOf(flow.revision);
  const unsubscribe = useEditor.subscribe(({ file, saveState }, before) => {
    if (saveState.name === "saved" && before.saveState.name !== "saved") announceSave();
    if (file === autosave.file) return;
    autosave.change(file);
    if (saveState.name === "saved") screen.showState({ name: "saving" });
  });
  guardLeaving(flowId, autosave);
  // If it fails, the next save brings the problems, and says what is wrong with saving.
  addEventListener("focus", () => autosave.checkAgain().catch(() => {}), { signal });
  signal.addEventListener("abort", () => {
    unsubscribe();
    current = null;
    saveAfterClosing(flowId, autosave, {
      isKnownToBeRefused: useEditor.getState().saveState.name === "refused",
    });
  });
  // A restore that fails is on screen as the state of saving, and stays backed up.
  if (flow.canEdit) await restoreBackups(autosave, flowId).catch(() => {});
}
