import { useState } from "react";
import type { Brief } from "../../api/operations";
import type { Kind } from "../../api/types";
import { type Described, type Outlet, portsOf, titleOf } from "../../canvas/graph";
import { Chooser, type Groups } from "../dialogs/Chooser";
import { findNodes } from "../dialogs/findNodes";
import { loopAt, outletOf } from "../editing/addNode";
import { wired } from "../editing/changes";
import { described, edit, type Spot, showNode } from "../store";
import { addByType, useOperations } from "./operations";
import { ADVICE, isPlainlyOwn, prefersOwn, searchKinds, withOperations } from "./searchKinds";

/** Inside a loop, Return stands in for the endings that are easily taken to end only the pass. */
function suits(kind: Kind, inLoop: boolean): boolean {
  if (kind.shape === "start") return false;
  return inLoop ? !["STOP", "COMPLETE"].includes(kind.type) : kind.shape !== "jump" && kind.type !== "RETURN";
}

function titleFor(flow: Described, outlet: Outlet | undefined): string {
  const node = flow.file.nodes.find(({ nodeId }) => nodeId === outlet?.nodeId);
  if (!node) return "Add a node";
  const port = portsOf(node, [], flow).find(({ name }) => name === outlet?.port && name !== "next");
  return `What comes after “${titleOf(node, flow.kinds)}”${port ? ` (${port.label})` : ""}?`;
}

function existingNodes(flow: Described, after: Outlet, query: string): Groups[number] {
  const options = findNodes(flow, query, ({ nodeId }) => {
    edit((file) => wired(file, after, nodeId));
    showNode(nodeId, { focus: true });
  });
  const targets = options.filter(({ key, kind }) => key !== after.nodeId && kind?.shape !== "start");
  return [
    "Wire to a node that is already here",
    targets.map((option) => ({ ...option, title: `Wire to ${option.title}` })),
  ];
}

export function NodePicker({ spot, onClose }: { spot: Spot; onClose: () => void }) {
  const flow = described();
  const outlet = outletOf(spot);
  const inLoop = Boolean(loopAt(flow, outlet));
  const standIns = inLoop ? [flow.kinds.get("STOP"), flow.kinds.get("COMPLETE")] : [];
  const kinds = [...flow.kinds.values()]
    .filter((kind) => !outlet || suits(kind, inLoop))
    .sort((a, b) => Number(a.shape === "ending") - Number(b.shape === "ending"))
    .map((kind) =>
      kind.type === "RETURN"
        ? {
            ...kind,
            synonyms: [...kind.synonyms, ...standIns.map((other) => other?.title.toLowerCase() ?? "")],
          }
        : kind,
    );

  const [typed, setTyped] = useState("");
  const { found: operations, isSettled } = useOperations(typed);
  const hasOwn = prefersOwn(kinds, operations, typed);

  function search(query: string): Groups {
    const groups: Groups = withOperations<Brief>(searchKinds(kinds, query), operations, hasOwn).map(
      ([heading, found]) => [
        heading,
        found.map((kind) => ({
          key: kind.type,
          kind,
          title: kind.title,
          detail: kind.type.includes("@") ? `${kind.group}: ${kind.summary}` : kind.summary,
          choose: () => addByType(kind.type, spot),
        })),
      ],
    );
    if (!spot.after) return groups;
    const existing = existingNodes(flow, spot.after, query.replace(/^wire( to)?\b/i, ""));
    return hasOwn ? [...groups, existing] : [existing, ...groups];
  }

  return (
    <Chooser
      title={titleFor(flow, outlet)}
      placeholder="What should happen?"
      search={search}
      onQuery={setTyped}
      advice={ADVICE}
      isSure={isPlainlyOwn(kinds, typed) || isSettled}
      onClose={onClose}
    />
  );
}
