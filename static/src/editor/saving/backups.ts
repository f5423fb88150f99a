import { isJsonObject, parseJson, stringifyJson } from "../../api/json";
import type { Field, FlowFile, Json, Kind } from "../../api/types";

/** Changes that had not reached the server, kept in this browser as the file before and after them. */
export interface Backup {
  key: string;
  base: FlowFile;
  file: FlowFile;
  /** A newly typed secret was left out. */
  partial: boolean;
}

const MAY_HOLD_KEY = /key|token|secret|passw|hook|(?=[a-z]*\d)[a-z\d]{16}/i;

export function backupPrefix(flowId: string): string {
  return `circus:unsaved:${flowId}:`;
}

/** Puts back the stored value of every setting that could hold a secret. The server's are only ever masks. */
function withStoredSecrets(fields: Field[], typed: Json, stored: Json | undefined, callsOut: boolean): Json {
  if (Array.isArray(typed))
    return typed.map((row, index) =>
      withStoredSecrets(fields, row, Array.isArray(stored) ? stored[index] : null, callsOut),
    );
  if (!isJsonObject(typed)) return typed;
  const safe = { ...typed };
  for (const { name, widget, fields: inner } of fields) {
    const [value, before] = [typed[name], isJsonObject(stored) ? stored[name] : undefined];
    if (value === undefined) continue;
    // Only the server knows which headers are credentials, so none of their values is trusted here.
    if (widget === "pairs" && callsOut && isJsonObject(value))
      safe[name] = Object.fromEntries(
        Object.keys(value).map((key) => [key, (isJsonObject(before) && before[key]) || ""]),
      );
    else if (widget === "secret" || (widget === "pairs" && callsOut)) safe[name] = before ?? "";
    // Nor is an address with a password or a query.
    else if (name === "url" && callsOut && /[?@]/.test(String(value))) safe[name] = before ?? "";
    // Nor anything else that is sent and may hold a key.
    else if (callsOut && ["url", "json", "file"].includes(name) && MAY_HOLD_KEY.test(stringifyJson(value)))
      safe[name] = before ?? "";
    else if (inner.length) safe[name] = withStoredSecrets(inner, value, before, callsOut);
  }
  return safe;
}

function withoutTypedSecrets(file: FlowFile, stored: FlowFile, kinds: Map<string, Kind>): FlowFile {
  const configs = new Map(stored.nodes.map((node) => [node.nodeId, node.config]));
  const nodes = file.nodes.map((node) => {
    const kind = kinds.get(node.type);
    if (!kind || !node.config) return node;
    const config = withStoredSecrets(kind.fields, node.config, configs.get(node.nodeId), kind.callsOut);
    return { ...node, config: config as typeof node.config };
  });
  return { ...file, nodes };
}

/** Says whether everything was kept. `stored` is the file as the server last gave it. */
export function writeBackup(
  key: string,
  files: Record<"base" | "file" | "stored", FlowFile>,
  kinds: Map<string, Kind>,
): boolean {
  const [base, file] = [files.base, files.file].map((each) => withoutTypedSecrets(each, files.stored, kinds));
  const partial = stringifyJson(file) !== stringifyJson(files.file);
  try {
    localStorage.setItem(key, stringifyJson({ base, file, partial }));
  } catch {
    // The browser's storage is full or switched off.
    return false;
  }
  return !partial;
}

export function readBackups(flowId: string): Backup[] {
  return Object.entries<string>(localStorage)
    .filter(([key]) => key.startsWith(backupPrefix(flowId)))
    .map(([key, text]) => ({ ...parseJson<Backup>(text), key }));
}
