import { useReactFlow, useReactFlowStoreApi } from "@xyflow/react";
import { useCallback } from "react";
import { CARD_WIDTH, grown } from "./geometry";

const MARGIN = 72;
const READABLE_ZOOM = 0.6;

/** Gives a function that brings a node into view, moving the canvas no further than it must. */
export function useReveal(): (nodeId: string) => void {
  const flow = useReactFlow();
  const { viewportStore } = useReactFlowStoreApi();
  return useCallback(
    (nodeId) => {
      if (!flow.getNode(nodeId)) return;
      const { width, height, transform } = viewportStore.getState();
      const [x, y, zoom] = transform;
      // An empty loop's next step is the plus in its frame.
      const frame = flow.getNode(`body of ${nodeId}`);
      const isFrameSmall = frame && (frame.width ?? 0) < CARD_WIDTH;
      const node = grown(flow.getNodesBounds(isFrameSmall ? [nodeId, frame.id] : [nodeId]), MARGIN);
      const nudge = (from: number, length: number, room: number) =>
        from < 0 ? -from : Math.min(0, room - from - length);
      const dx = nudge(node.x * zoom + x, node.width * zoom, width);
      const dy = nudge(node.y * zoom + y, node.height * zoom, height);
      if (zoom < READABLE_ZOOM / 2 || Math.abs(dx) > width / 2 || Math.abs(dy) > height / 2)
        flow.setCenter(node.x + node.width / 2, node.y + node.height / 2, {
          zoom: Math.max(zoom, READABLE_ZOOM),
        });
      else if (dx || dy) flow.setViewport({ x: x + dx, y: y + dy, zoom });
    },
    [flow, viewportStore],
  );
}
