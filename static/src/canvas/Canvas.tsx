import "@xyflow/react/dist/base.css";
import { useComputedColorScheme } from "@mantine/core";
import { MiniMap, Panel, ReactFlow, type ReactFlowProps, useReactFlow } from "@xyflow/react";
import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../ui/IconButton";
import classes from "./Canvas.module.css";
import { Dots } from "./Dots";
import { LoopBody } from "./LoopBody";
import { NodeCard } from "./NodeCard";
import { NoteCard } from "./NoteCard";
import type { CanvasNode, WireEdge } from "./scene";
import { useKeepingInView } from "./useKeepingInView";
import { useOpeningView } from "./useOpeningView";
import { WireLine } from "./WireLine";

const NODE_TYPES = { card: NodeCard, body: LoopBody, note: NoteCard };
const EDGE_TYPES = { wire: WireLine };
// Only rendered nodes can be reached with Tab, so a flow is rendered whole while that is cheap.
const MOST_RENDERED_WHOLE = 80;
// For someone who is using Tab, it is worth a wait.
const MOST_RENDERED_FOR_TAB = 500;
const FEWEST_FOR_A_MAP = 10;

const MAP_SIZE = { width: 160, height: 96 };

function mapColor({ type, selected }: CanvasNode): string {
  if (selected) return "var(--accent)";
  return type === "card" ? "var(--wire)" : "var(--accent-soft)";
}

type Props = ReactFlowProps<CanvasNode, WireEdge> & { nodes: CanvasNode[]; tools?: ReactNode };

/** What the editor's canvas and a run's have in common. It needs a ReactFlowProvider above it. */
export function Canvas({ tools, children, ...props }: Props) {
  const flow = useReactFlow();
  const showOpeningView = useOpeningView();
  const [ready, setReady] = useState(false);
  const [isTabbing, setTabbing] = useState(false);
  useKeepingInView();
  return (
    <ReactFlow
      className={classes.canvas}
      aria-label="Canvas"
      data-ready={ready || undefined}
      forceColorMode={useComputedColorScheme()}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onlyRenderVisibleElements={
        props.nodes.length > (isTabbing ? MOST_RENDERED_FOR_TAB : MOST_RENDERED_WHOLE)
      }
      onKeyDownCapture={({ key }) => key === "Tab" && setTabbing(true)}
      onPointerDownCapture={() => setTabbing(false)}
      minZoom={0.05}
      maxZoom={1.75}
      panOnScroll
      zoomOnDoubleClick={false}
      // Raised with a selected card, a wire would take the clicks meant for the plus of a port that it passes.
      elevateEdgesOnSelect={false}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      onInit={() => {
        showOpeningView();
        setReady(true);
      }}
      {...props}
    >
      <Dots />
      <Panel position="bottom-left" className={classes.tools}>
        <IconButton label="Zoom out" icon={ZoomOut} onClick={() => flow.zoomOut()} />
        <IconButton label="Zoom in" icon={ZoomIn} onClick={() => flow.zoomIn()} />
        <IconButton
          label="Show the whole flow"
          icon={Maximize}
          onClick={() => flow.fitView({ maxZoom: 1 })}
        />
        {tools}
      </Panel>
      {props.nodes.length >= FEWEST_FOR_A_MAP && (
        <MiniMap
          pannable
          zoomable
          ariaLabel="Map of the flow"
          className={classes.map}
          style={MAP_SIZE}
          nodeColor={mapColor}
        />
      )}
      {children}
    </ReactFlow>
  );
}
