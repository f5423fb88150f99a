import { Alert, Badge, Button, Group, Text } from "@mantine/core";
import { CircleAlert, CloudOff, CornerDownRight, Flag, PencilLine, Pin, PinOff } from "lucide-react";
import { useState } from "react";
import { stringifyJson } from "../../api/json";
import type { FlowNode, Port } from "../../api/types";
import { DataView as Data } from "../../data/DataView";
import { flush } from "../../editor/saving";
import { updateNode, useEditor } from "../../editor/store";
import { EmptyState, ErrorState, Loading } from "../../ui/States";
import { toastError } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { Column } from "../Column";
import { Cut } from "./Cut";
import { useSampleContext } from "./context";
import { PinEditor } from "./PinEditor";
import { ask, useOutput } from "./queries";
import { TestButton } from "./TestButton";
import type { Output } from "./types";

/** Runs the node for real. The result is kept until its settings or its sample change. */
function useTest(node: FlowNode) {
  const { where } = useSampleContext();
  const test = useAction({
    mutationFn: async (reallySend: boolean) => {
      await flush();
      const output = await ask<Output>("test", { ...where, reallySend });
      const saved = useEditor.getState().file.nodes.find(({ nodeId }) => nodeId === node.nodeId);
      return { output, subject: stringifyJson([saved?.config, where]) };
    },
    onError: toastError,
  });
  const isCurrent = test.data?.subject === stringifyJson([node.config, where]);
  return { ...test, output: isCurrent ? test.data?.output : undefined };
}

function pinLabel({ port, isCut }: Output): string {
  if (!port) return "Skip it in test runs";
  return isCut ? "Pin this shortened result" : "Pin this result";
}

export function OutputColumn({ node, ports }: { node: FlowNode; ports: Port[] }) {
  const canEdit = useEditor((state) => state.canEdit);
  const isOutOfReach = useEditor((state) => state.saveState.name === "unreachable");
  const [whole, setWhole] = useState(false);
  const [isEditing, setIsEditing] = useState(false);
  const preview = useOutput(node, whole);
  const test = useTest(node);
  const output = test.output ?? preview.data;
  const port = ports.find(({ name }) => name === output?.port);

  function pin(next: FlowNode["pin"] | undefined) {
    test.reset();
    updateNode(node.nodeId, { pin: next });
  }

  const testButton = canEdit && preview.data?.canTest && (
    <TestButton sends={preview.data.sends} isTesting={test.isPending} onTest={test.mutate} />
  );
  const action = (text: string, Icon: typeof Pin, onClick: () => void) => (
    <Button size="compact-xs" variant="default" leftSection={<Icon size={12} />} onClick={onClick}>
      {text}
    </Button>
  );
  const shown = output && { port: output.port ?? "", payload: output.payload, runIds: output.runIds };
  const isPinShown = Boolean(node.pin) && !test.output;

  return (
    <Column title="Goes out" actions={testButton}>
      {isOutOfReach && !output ? (
        <EmptyState title="No result for now" icon={CloudOff}>
          Circus cannot be reached. Go on with the settings: they are saved when it is back.
        </EmptyState>
      ) : preview.error ? (
        <ErrorState error={preview.error} onRetry={preview.refetch} />
      ) : !output || !shown ? (
        <Loading what="the result" />
      ) : output.state === "incomplete" ? (
        <EmptyState title="No result yet" icon={PencilLine}>
          {output.message}
        </EmptyState>
      ) : (
        <>
          {output.state === "failed" || output.state === "ends" ? (
            <Alert
              color={output.state === "failed" ? "red" : "gray"}
              icon={output.state === "failed" ? <CircleAlert size={16} /> : <Flag size={16} />}
              role="status"
              p="xs"
              flex="none"
              style={{ overflowWrap: "anywhere" }}
            >
              {output.message}
            </Alert>
          ) : (
            <Text size="xs" c="dimmed" role="status">
              {output.message}
            </Text>
          )}
          {port && (ports.filter(({ name }) => name !== "error").length > 1 || port.name === "error") && (
            <Badge leftSection={<CornerDownRight size={12} />} flex="none">
              Leaves by “{port.label}”
            </Badge>
          )}
          {isEditing && isPinShown && node.pin ? (
            <PinEditor pin={node.pin} ports={ports} onChange={pin} />
          ) : (
            output.payload !== null &&
            output.state !== "failed" && <Data label="Outgoing data" value={output.payload} height="100%" />
          )}
          {output.isCut && <Cut onShowAll={() => setWhole(true)} />}
          <Group gap={6}>
            {canEdit && output.canPin && !isPinShown && action(pinLabel(output), Pin, () => pin(shown))}
            {canEdit && isPinShown && action("Unpin", PinOff, () => pin(undefined))}
            {canEdit &&
              output.canPin &&
              !test.output &&
              output.port &&
              action(
                isEditing && node.pin ? "Stop editing" : node.pin ? "Edit" : "Edit and pin",
                PencilLine,
                () => {
                  if (!node.pin) pin(shown);
                  setIsEditing(!(isEditing && node.pin));
                },
              )}
          </Group>
        </>
      )}
    </Column>
  );
}
