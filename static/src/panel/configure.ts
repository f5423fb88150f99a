import { isJsonObject, type JsonObject } from "../api/json";
import type { FlowFile, Kind } from "../api/types";
import { isShown } from "./form/setting";

/** The ports that the settings themselves name, as a Switch's cases do. While their list is hidden, there is “next”. */
function namedPorts(kind: Kind, config: JsonObject): string[] {
  return kind.fields.flatMap((field) => {
    const port = field.fields.find(({ namesPort }) => namesPort);
    if (port && !isShown(field, config)) return ["next"];
    const rows = config[field.name];
    return port && Array.isArray(rows) ? rows.filter(isJsonObject).map((row) => String(row[port.name])) : [];
  });
}

/** The file with a node's new settings. Wires follow a port that is renamed, and go with one that is removed. */
export function configure(file: FlowFile, nodeId: string, kind: Kind, config: JsonObject): FlowFile {
  const before = namedPorts(kind, file.nodes.find((node) => node.nodeId === nodeId)?.config ?? {});
  const after = namedPorts(kind, config);
  const gone = before.filter((port) => !after.includes(port));
  const added = after.filter((port) => !before.includes(port));
  const nodes = file.nodes.map((node) => (node.nodeId === nodeId ? { ...node, config } : node));
  if (gone.length === 0) return { ...file, nodes };
  const edges = file.edges.flatMap((wire) => {
    const index = wire.source === nodeId ? gone.indexOf(wire.sourcePort ?? "next") : -1;
    if (index < 0) return wire;
    return added[index] === undefined ? [] : { ...wire, sourcePort: added[index] };
  });
  return { ...file, nodes, edges };
}
