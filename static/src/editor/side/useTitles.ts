import { useMemo } from "react";
import { useCatalog } from "../../api/queries";
import { titlesOf } from "../../canvas/graph";
import { useEditor } from "../store";

/** Each node's title, by its id. */
export function useTitles(): Record<string, string> {
  const nodes = useEditor((state) => state.file.nodes);
  const { kinds } = useCatalog();
  return useMemo(() => titlesOf(nodes, kinds), [nodes, kinds]);
}
