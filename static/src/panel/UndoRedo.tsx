import { useHotkeys } from "@mantine/hooks";
import { Redo2, Undo2 } from "lucide-react";
import { useStore } from "zustand";
import { stringifyJson } from "../api/json";
import type { FlowFile, FlowNode } from "../api/types";
import { redo, undo } from "../editor/editing/commands";
import { focusedTextBox, useEditor } from "../editor/store";
import { IconButton } from "../ui/IconButton";

function changesSettings(node: FlowNode, other: FlowFile | undefined): boolean {
  const there = other?.nodes.find(({ nodeId }) => nodeId === node.nodeId);
  const settingsOf = ({ position: _, ...settings }: FlowNode) => stringifyJson(settings);
  return there !== undefined && settingsOf(there) !== settingsOf(node);
}

/** Goes only through changes to this node, since any other would happen out of sight, behind the panel. */
export function UndoRedo({ node }: { node: FlowNode }) {
  const canUndo = useStore(useEditor.temporal, ({ pastStates }) =>
    changesSettings(node, pastStates.at(-1)?.file),
  );
  const canRedo = useStore(useEditor.temporal, ({ futureStates }) =>
    changesSettings(node, futureStates.at(-1)?.file),
  );
  // A text box undoes its own typing.
  const onKey = (can: boolean, act: () => void) => (event: KeyboardEvent) => {
    if (!can || focusedTextBox()) return;
    event.preventDefault();
    act();
  };
  const options = { preventDefault: false };
  useHotkeys(
    [
      ["mod+Z", onKey(canUndo, undo), options],
      ["mod+shift+Z", onKey(canRedo, redo), options],
      ["mod+Y", onKey(canRedo, redo), options],
    ],
    [],
  );
  return (
    <>
      <IconButton label="Undo in this node" icon={Undo2} disabled={!canUndo} bg="none" onClick={undo} />
      <IconButton label="Redo in this node" icon={Redo2} disabled={!canRedo} bg="none" onClick={redo} />
    </>
  );
}
