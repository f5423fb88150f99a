// These come with the editor, and not on demand, so that they open while Circus is out of reach.
import FlowSettings from "../../panel/FlowSettings";
import NodePanel from "../../panel/NodePanel";
import { Boundary } from "../../ui/Boundary";
import { NodePicker } from "../adding/NodePicker";
import { PublishReview } from "../bar/PublishButton";
import { ConflictDialog } from "../saving/ConflictDialog";
import { openNode, pickNode, showDialog, showNode, useEditor } from "../store";
import { ExtractDialog } from "./ExtractDialog";
import { FindDialog } from "./FindDialog";
import { PublishedDialog } from "./PublishedDialog";
import { ShortcutsDialog } from "./ShortcutsDialog";
import { TestRunDialog } from "./TestRunDialog";

const DIALOGS = {
  publish: PublishReview,
  published: PublishedDialog,
  settings: FlowSettings,
  find: FindDialog,
  extract: ExtractDialog,
  shortcuts: ShortcutsDialog,
};

/** Hands the focus back to the canvas, so that someone on the keyboard goes on where they were. */
function backToCanvas(): void {
  const { selection, file } = useEditor.getState();
  const node = selection.length === 1 && file.nodes.find(({ nodeId }) => nodeId === selection[0]);
  showDialog(null);
  pickNode(null);
  openNode(null);
  if (node) showNode(node.nodeId, { focus: true });
}

export function Dialogs() {
  const { dialog, picking, openNodeId, saveState } = useEditor();
  const Dialog = dialog && dialog !== "run" && DIALOGS[dialog];
  if (saveState.name === "conflict") return <ConflictDialog conflicts={saveState.conflicts} />;
  return (
    <>
      <TestRunDialog />
      {picking && <NodePicker spot={picking} onClose={backToCanvas} />}
      <Boundary closeDialog={backToCanvas}>
        {Dialog && <Dialog onClose={backToCanvas} />}
        {openNodeId && <NodePanel nodeId={openNodeId} onClose={backToCanvas} />}
      </Boundary>
    </>
  );
}
