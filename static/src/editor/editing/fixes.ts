import type { JsonObject, Problem } from "../../api/types";
import { COLUMN_WIDTH } from "../../canvas/geometry";
import { ERROR_PORT, portOf, titleOf, wireId } from "../../canvas/graph";
import { updateOperation } from "../adding/operations";
import { described, edit, openNode, pickNode, type Spot, updateNode } from "../store";
import { addNode, loopAt } from "./addNode";
import { wired, without } from "./changes";

export interface Fix {
  label: string;
  apply(): void;
}

/** Routes on which a run that was called a success would mislead whoever reads the history. */
const UNHAPPY_ROUTES = new Map([
  ["rejected", "cancelled"],
  ["timed_out", "failure"],
]);

function add(type: string, spot: Spot, config?: JsonObject): void {
  const kind = described().kinds.get(type);
  if (kind) addNode(kind, spot, config);
}

function addStart(): void {
  const { nodes, edges } = described().file;
  const first = nodes.find(({ nodeId }) => !edges.some((wire) => wire.target === nodeId));
  const [x, y] = first?.position ?? [COLUMN_WIDTH, 0];
  add("START", { at: [x - COLUMN_WIDTH, y] });
}

function routeFixes(nodeId: string, port: string): Fix[] {
  const flow = described();
  const after = { nodeId, port };
  const loop = loopAt(flow, after);
  const pick = { label: "Add a node", apply: () => pickNode({ after }) };
  const stop = (config: JsonObject) => ({
    label: "End this route with a Stop",
    apply: () => add("STOP", { after }, config),
  });
  const goOn = loop
    ? [{ label: "Go on to the next pass", apply: () => edit((file) => wired(file, after, loop)) }]
    : [];
  if (port === ERROR_PORT) return [stop({ status: "failure", message: "{{ error.message }}" }), ...goOn];
  if (loop) return [...goOn, pick];
  const node = flow.file.nodes.find((each) => each.nodeId === nodeId);
  if (node?.type === "SUB_FLOW") return [stop({ status: port, message: "{{ payload.message }}" }), pick];
  const unhappy = UNHAPPY_ROUTES.get(port);
  const message = flow.cards[nodeId]?.ports.find(({ name }) => name === port)?.label ?? "";
  if (unhappy) return [stop({ status: unhappy, message }), pick];
  // A form shows the message to whoever sent it, and the names of nodes mean nothing to them.
  const hasForm = flow.file.nodes.some(({ type, config }) => type === "START" && config?.form);
  const isChoice = node && !hasForm && !["next", "done"].includes(port);
  const reason = isChoice && { message: `“${titleOf(node, flow.kinds)}” chose “${message}”.` };
  return [stop({ status: "success", ...reason }), pick];
}

/** The obvious ways out of a problem, best first. The server decides what is a problem; these are only edits. */
export function fixesFor({ code, nodeId, port }: Problem): Fix[] {
  if (code === "NO_START") return [{ label: "Add a Start", apply: addStart }];
  if (!nodeId) return [];
  const { file, kinds } = described();
  const node = file.nodes.find((each) => each.nodeId === nodeId);
  if (!node) return [];
  const remove = (label: string, ids: string[]) => ({ label, apply: () => edit((now) => without(now, ids)) });
  const turnInto = (type: string, config: JsonObject = {}) => ({
    label: `Change it to ${kinds.get(type)?.title}`,
    apply: () => updateNode(nodeId, { type, config }),
  });
  switch (code) {
    case "UNWIRED_ROUTE":
    case "LOOP_NOT_CLOSED":
      return routeFixes(nodeId, port ?? "next");
    case "WIRE_FROM_END":
    case "UNKNOWN_PORT": {
      const wrong = file.edges.filter((wire) => wire.source === nodeId && (!port || portOf(wire) === port));
      return [remove("Remove the wire", wrong.map(wireId))];
    }
    case "MANY_STARTS":
    case "UNKNOWN_TYPE":
    case "UNREACHABLE":
      return [remove(`Delete “${titleOf(node, kinds)}”`, [nodeId])];
    case "OPERATION_CHANGED":
      return [{ label: "Update the node", apply: () => updateOperation(nodeId, node.type) }];
    case "STOP_IN_LOOP":
      return [turnInto("CONTINUE"), turnInto("BREAK"), turnInto("RETURN", node.config)];
    case "OUTSIDE_LOOP":
      return [turnInto("STOP", { status: "success" })];
    case "TERMINATE_ON_HAPPY_PATH":
      return [turnInto("COMPLETE", { message: node.config?.reason ?? "" })];
    case "OPERATION_WITHDRAWN":
    case "NO_WAY_OUT":
    case "SUCCESS_DROPS_WORK":
    case "ENDING_CUTS_BRANCH":
    case "ONE_STOP_FOR_ALL":
    case "TERMINATE_AFTER_SELF_ENDING":
      return [];
    default:
      return [{ label: "Open its settings", apply: () => openNode(nodeId) }];
  }
}
