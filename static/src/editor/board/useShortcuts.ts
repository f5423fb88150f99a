import { useHotkeys, useWindowEvent } from "@mantine/hooks";
import { stringifyJson } from "../../api/json";
import { toastError } from "../../ui/toast";
import { paste, selectedPart } from "../editing/clipboard";
import { deleteSelection, duplicateSelection, redo, selectAll, undo } from "../editing/commands";
import { runDraft } from "../running";
import { flush } from "../saving";
import { pickNode, showDialog, useEditor } from "../store";
import { useCardPlace, useNextSpot } from "./useSpots";

function isForCanvas({ target }: Event, boxes = "input, textarea"): boolean {
  const { openNodeId, dialog, picking, saveState } = useEditor.getState();
  if (openNodeId || dialog || picking || saveState.name === "conflict") return false;
  return !(target instanceof Element && target.closest(`${boxes}, [role=dialog], [role=menu]`));
}

export function useShortcuts(): void {
  const nextSpot = useNextSpot();
  const cardPlace = useCardPlace();
  const shortcuts: Record<string, () => void> = {
    "mod+Z": undo,
    "mod+shift+Z": redo,
    "mod+Y": redo,
    "mod+A": selectAll,
    "mod+D": duplicateSelection,
    "mod+F": () => showDialog("find"),
    "mod+S": () => flush().catch(toastError),
    "mod+Enter": runDraft,
    Delete: deleteSelection,
    Backspace: deleteSelection,
    N: () => useEditor.getState().canEdit && pickNode(nextSpot()),
  };
  useHotkeys(
    Object.entries(shortcuts).map(([keys, act]) => [
      keys,
      (event) => {
        if (!isForCanvas(event)) return;
        event.preventDefault();
        act();
      },
      { preventDefault: false },
    ]),
  );

  function copy(event: ClipboardEvent): boolean {
    // Text that someone has marked, in the log say, is what they mean to copy.
    const part = isForCanvas(event) && !getSelection()?.toString() && selectedPart();
    if (!part) return false;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", stringifyJson(part, 2));
    return true;
  }
  useWindowEvent("copy", copy);
  useWindowEvent("cut", (event: ClipboardEvent) => copy(event) && deleteSelection());
  useWindowEvent("paste", (event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    // In a new flow the focus is in its name, where nobody means to paste nodes.
    const isFlowFile = /^\s*\{.*"nodes":/s.test(text);
    if (!isForCanvas(event, isFlowFile ? "textarea" : undefined)) return;
    event.preventDefault();
    paste(text, cardPlace()).catch(toastError);
  });
}
