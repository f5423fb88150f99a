// A backup lacks typed secrets, so an Autosave outlives its editor until the server has everything.
import { queryClient } from "../../api/queries";
import { toastError } from "../../ui/toast";
import { type Autosave, passesByItself } from "./Autosave";

/** By their flow's id. */
const autosaves = new Map<string, Autosave>();

document.addEventListener("visibilitychange", () => {
  if (!document.hidden) return;
  for (const autosave of autosaves.values()) {
    autosave.backUp();
    autosave.flush().catch(() => {});
  }
});

addEventListener("beforeunload", (event) => {
  for (const autosave of autosaves.values()) if (!autosave.backUp()) event.preventDefault();
});

export function guardLeaving(flowId: string, autosave: Autosave): void {
  autosaves.set(flowId, autosave);
}

export function saveAfterClosing(flowId: string, autosave: Autosave, { isKnownToBeRefused = false }): void {
  let hasWarned = isKnownToBeRefused;
  autosave.screen = {
    showFile() {},
    showReply() {},
    showState(state) {
      if (state.name === "saved") {
        autosave.screen = null;
        autosaves.delete(flowId);
        queryClient.invalidateQueries({ queryKey: ["flows"] });
      } else if (state.name !== "saving" && autosave.unsaved && !hasWarned) {
        hasWarned = true;
        const advice = passesByItself(state)
          ? "Leave this tab open, and Circus keeps trying."
          : "Open the flow again to see why.";
        toastError(new Error(`Your last changes to “${autosave.file.name}” are not saved yet. ${advice}`));
      }
    },
  };
  autosave.backUp();
  autosave.flush().catch(() => {});
}

/** The Autosave from the last time that the flow was open, if it still cannot save. */
export async function leftUnsaved(flowId: string): Promise<Autosave | undefined> {
  await autosaves
    .get(flowId)
    ?.flush()
    .catch(() => {});
  return autosaves.get(flowId);
}
