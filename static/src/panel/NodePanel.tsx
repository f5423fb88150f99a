import { Modal } from "@mantine/core";
import { CircleHelp } from "lucide-react";
import { useMemo, useState } from "react";
import { useCatalog } from "../api/queries";
import type { FlowNode, Json, Kind } from "../api/types";
import { titleOf } from "../canvas/graph";
import { described, useEditor, useNode } from "../editor/store";
import { EmptyState } from "../ui/States";
import { Vocabulary } from "./formula/vocabulary";
import { Header } from "./Header";
import classes from "./NodePanel.module.css";
import { SettingsColumn } from "./SettingsColumn";
import { SampleContext } from "./sample/context";
import { InputColumn, type Source } from "./sample/InputColumn";
import { OutputColumn } from "./sample/OutputColumn";
import { useSample } from "./sample/queries";
import { useLikelySource } from "./useLikelySource";

/** The run on the canvas, and the very step if the page was opened from one. */
function firstSource(nodeId: string): Source {
  const asked = new URLSearchParams(location.search);
  const run = useEditor.getState().runId ?? asked.get("run") ?? "latest";
  const step = asked.get("run") === run && asked.get("node") === nodeId ? asked.get("step") : null;
  return step && /^\d+$/.test(step) ? { run, step: Number(step) } : { run };
}

/** The setting whose rows the node's formulas see as `item`, unless it is optional and left empty. */
function listSetting({ config }: FlowNode, { fields }: Kind): Json | undefined {
  const list = fields.find(({ name }) => fields.some(({ itemsFrom }) => itemsFrom === name));
  return list && (config?.[list.name] || list.default || (list.required ? "" : undefined));
}

function titleOfId(nodeId: string): string {
  const { file, kinds } = described();
  const node = file.nodes.find((each) => each.nodeId === nodeId);
  return node ? titleOf(node, kinds) : `${useEditor.getState().removedLabels[nodeId] ?? "A node"} (deleted)`;
}

function Columns({ node, kind }: { node: FlowNode; kind: Kind }) {
  const { functions } = useCatalog();
  const { nodeId } = node;
  const ports = useEditor((state) => state.cards[nodeId]?.ports) ?? kind.ports;
  const [source, setSource] = useState(() => firstSource(nodeId));
  const [whole, setWhole] = useState(false);
  const items = listSetting(node, kind);
  const { data, error, refetch } = useSample({ nodeId, ...source, items }, whole);
  useLikelySource(node, kind, data?.input);
  const known = useMemo(() => new Vocabulary(data?.groups, functions, titleOfId), [data, functions]);
  const { step } = source;
  const context = useMemo(() => {
    const where = data && { nodeId, run: data.runId ?? "none", step, visit: data.visit || undefined, items };
    return { known, input: data?.input, where: where ?? null };
  }, [known, data, nodeId, step, items]);
  // Typing in a setting changes nothing on this side, which can hold hundreds of chips.
  const comesIn = useMemo(
    () => (
      <InputColumn
        sample={{ data, error, refetch }}
        source={source}
        onSource={setSource}
        onShowAll={() => setWhole(true)}
      />
    ),
    [data, error, refetch, source],
  );
  return (
    <SampleContext value={context}>
      <div className={classes.columns} data-shape={kind.shape}>
        {kind.shape !== "start" && comesIn}
        <SettingsColumn node={node} kind={kind} />
        <OutputColumn node={node} ports={ports} />
      </div>
    </SampleContext>
  );
}

/** A node's settings, between what comes in and what goes out. */
export default function NodePanel({ nodeId, onClose }: { nodeId: string; onClose: () => void }) {
  const node = useNode(nodeId);
  const kind = useCatalog().kinds.get(node?.type ?? "");
  if (!node) return null;

  function close() {
    // Some inputs hand over their value only when they are left.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    onClose();
  }

  return (
    <Modal.Root
      opened
      onClose={close}
      size={1360}
      xOffset={16}
      yOffset={16}
      centered
      radius="lg"
      lockScroll={false}
    >
      <Modal.Overlay backgroundOpacity={0.4} />
      <Modal.Content classNames={{ content: classes.panel }}>
        <Header node={node} kind={kind} onClose={close} />
        {kind ? (
          <Columns key={nodeId} node={node} kind={kind} />
        ) : (
          <EmptyState title="This kind of node is not installed" icon={CircleHelp}>
            Circus has no node called “{node.type}”. Delete it and add another in its place.
          </EmptyState>
        )}
      </Modal.Content>
    </Modal.Root>
  );
}
