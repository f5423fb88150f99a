import { useEffect } from "react";
import { isJsonObject, type Json } from "../api/json";
import type { FlowNode, Kind } from "../api/types";
import { neverOpened } from "../editor/editing/addNode";
import { updateNode } from "../editor/store";
import { braced, pathText } from "./formula/syntax";

const isFile = (value: Json | undefined) => isJsonObject(value) && "$file" in value;

/** Where in the incoming data the one value of the wanted sort is. */
function onlyPlace(input: Json, fits: (value: Json | undefined) => boolean): string[] | undefined {
  if (fits(input)) return [];
  const names = isJsonObject(input) ? Object.keys(input).filter((name) => fits(input[name])) : [];
  return names.length === 1 ? names : undefined;
}

function placeOfFile(input: Json): string[] | undefined {
  const isReply = isJsonObject(input) && "status" in input && "body" in input;
  return onlyPlace(input, isFile) ?? (isReply ? ["body"] : undefined);
}

/** Points a new node at the list or file that it works on, if what comes in leaves no doubt. */
export function useLikelySource(
  { nodeId, config = {} }: FlowNode,
  kind: Kind,
  input: Json | undefined,
): void {
  useEffect(() => {
    if (input === undefined || !neverOpened.delete(nodeId)) return;
    const name = kind.fields.find(({ name, required }) => required && /^(items|file)$/.test(name))?.name;
    if (!name || config[name] !== kind.defaults[name]) return;
    const place = name === "file" ? placeOfFile(input) : onlyPlace(input, Array.isArray);
    const source = place && braced(pathText(["payload", ...place]));
    if (source && source !== config[name]) updateNode(nodeId, { config: { ...config, [name]: source } });
  }, [nodeId, config, kind, input]);
}
