import { Button, Menu, Modal, TextInput, ThemeIcon, VisuallyHidden } from "@mantine/core";
import { ArrowLeft, ArrowRight } from "lucide-react";
import { useCatalog } from "../api/queries";
import type { FlowNode, Kind } from "../api/types";
import { titleOf } from "../canvas/graph";
import { openNode, updateNode, useEditor } from "../editor/store";
import { IconButton } from "../ui/IconButton";
import { KindIcon } from "../ui/KindIcon";
import classes from "./NodePanel.module.css";
import { UndoRedo } from "./UndoRedo";

/** Opens a node wired to this one, asking which if there are several. */
function Neighbours({ nodeId, side }: { nodeId: string; side: "source" | "target" }) {
  const { kinds } = useCatalog();
  const { nodes, edges } = useEditor((state) => state.file);
  const ids = new Set(
    edges
      .filter((wire) => wire[side === "source" ? "target" : "source"] === nodeId)
      .map((wire) => wire[side]),
  );
  const neighbours = nodes.filter((node) => node.nodeId !== nodeId && ids.has(node.nodeId));
  const button =
    side === "source"
      ? { label: "Previous node", icon: ArrowLeft }
      : { label: "Next node", icon: ArrowRight };
  const [first, second] = neighbours;
  if (!second)
    return <IconButton {...button} disabled={!first} onClick={() => first && openNode(first.nodeId)} />;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <IconButton {...button} />
      </Menu.Target>
      <Menu.Dropdown data-mantine-stop-propagation>
        {neighbours.map((node) => (
          <Menu.Item
            key={node.nodeId}
            leftSection={<KindIcon icon={kinds.get(node.type)?.icon} size={15} />}
            onClick={() => openNode(node.nodeId)}
          >
            {titleOf(node, kinds)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export function Header({
  node,
  kind,
  onClose,
}: {
  node: FlowNode;
  kind: Kind | undefined;
  onClose: () => void;
}) {
  const canEdit = useEditor((state) => state.canEdit);
  const summary = useEditor((state) => state.cards[node.nodeId]?.summary);
  const title = kind?.title ?? node.type;
  return (
    <div className={classes.header}>
      <ThemeIcon variant="light" size={38}>
        <KindIcon icon={kind?.icon} size={20} />
      </ThemeIcon>
      <div className={classes.name}>
        <VisuallyHidden>
          <Modal.Title>{node.label || title}</Modal.Title>
        </VisuallyHidden>
        <TextInput
          variant="unstyled"
          aria-label="Name of this node"
          placeholder={title}
          maxLength={200}
          readOnly={!canEdit}
          value={node.label ?? ""}
          onChange={(event) => updateNode(node.nodeId, { label: event.currentTarget.value || undefined })}
        />
        <p>{summary || kind?.summary}</p>
      </div>
      {canEdit && <UndoRedo node={node} />}
      <Neighbours nodeId={node.nodeId} side="source" />
      <Neighbours nodeId={node.nodeId} side="target" />
      <Button size="xs" ml={6} onClick={onClose}>
        Done
      </Button>
    </div>
  );
}
