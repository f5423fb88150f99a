import { useQuery } from "@tanstack/react-query";
import { isJsonObject, stringifyJson } from "../../api/json";
import type { InputField } from "../../api/types";
import { fieldsLike } from "../../data/fieldsLike";
import { ask } from "../../panel/sample/queries";
import type { Output } from "../../panel/sample/types";
import { RunDialog } from "../../runs/RunDialog";
import { startTestRun } from "../running";
import { showDialog, useEditor } from "../store";

/** Opens with Start's pinned sample, or the examples of its fields, or failing both an example mail. */
export function TestRunDialog() {
  const flowId = useEditor((state) => state.flowId);
  const opened = useEditor((state) => state.dialog === "run");
  const start = useEditor(({ file }) => file.nodes.find((node) => node.type === "START"));
  const declared = start?.config?.fields;
  const rows = Array.isArray(declared) ? declared.filter(isJsonObject) : [];
  // A row that was just added has no name yet.
  const fields = rows.filter(({ name }) => typeof name === "string") as unknown as InputField[];
  // What a schedule or a form adds to the input, the server fills in with real values.
  const needsExample = !start?.pin && fields.length === 0 && Boolean(start?.config?.mailbox);
  const { data: example } = useQuery({
    queryKey: ["example input", flowId, stringifyJson(start?.config)],
    queryFn: () => ask<Output>("output", { nodeId: start?.nodeId, run: "none", node: start, whole: true }),
    enabled: opened && needsExample,
  });
  return (
    <RunDialog
      flowId={flowId}
      opened={opened}
      fields={needsExample ? fieldsLike(example?.payload) : fields}
      sample={needsExample ? example?.payload : start?.pin?.payload}
      onRun={startTestRun}
      onClose={() => showDialog(null)}
    />
  );
}
