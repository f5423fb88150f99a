import { BaseEdge, type EdgeProps } from "@xyflow/react";
import { Plus, X } from "lucide-react";
import { type MouseEvent, type ReactNode, use } from "react";
import { ActionsContext } from "./actions";
import { ERROR_PORT } from "./graph";
import type { WireEdge } from "./scene";
import { useFarOut } from "./useFarOut";
import classes from "./WireLine.module.css";
import { wirePath } from "./wirePath";

const COUNT = new Intl.NumberFormat(undefined, { notation: "compact" });

/** For the pointer only: from the keyboard, the focused wire itself takes Enter and Delete. */
function WireButton(props: {
  action: string;
  title: string;
  y: number;
  onClick: () => void;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: see above
    <g
      className={classes.button}
      data-action={props.action}
      transform={`translate(0 ${props.y})`}
      onClick={props.onClick}
    >
      <title>{props.title}</title>
      <rect x={-10} y={-10} width={20} height={20} rx={6} />
      {props.children}
    </g>
  );
}

/** Where wires meet, the unseen band by which one is grabbed can lie over another's plus. */
function pressPlusBelow({ target, clientX, clientY }: MouseEvent): void {
  if ((target as Element).closest("[data-action]")) return;
  const plus = document
    .elementsFromPoint(clientX, clientY)
    .find((each) => each.matches("[data-action=insert] > rect"));
  plus?.dispatchEvent(new PointerEvent("click", { bubbles: true }));
}

export function WireLine(props: EdgeProps<WireEdge>) {
  const actions = use(ActionsContext);
  const farOut = useFarOut();
  const { data } = props;
  if (!data) return null;
  const { path, middle, arrow } = wirePath(props, data);
  const glyph = { x: -6.5, y: -6.5, size: 13, strokeWidth: 2.5 };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: for the pointer only, as its buttons are
    <g
      className={classes.wire}
      onClick={pressPlusBelow}
      data-far={farOut || undefined}
      data-passed={data.messageCount > 0 || undefined}
      data-failing={props.sourceHandleId === ERROR_PORT || undefined}
      data-way-back={data.over !== undefined || undefined}
      data-empty={props.source === props.target || undefined}
    >
      <BaseEdge path={path} interactionWidth={farOut ? 0 : 28} />
      {arrow && <path d={arrow} className={classes.arrow} />}
      {!farOut && (
        <g transform={`translate(${middle.join(" ")})`}>
          {data.messageCount > 0 && (
            <text y={actions ? -15 : -7} className={classes.count}>
              <title>Messages that passed along this wire</title>
              {COUNT.format(data.messageCount)}
            </text>
          )}
          {actions && (
            <>
              <WireButton
                action="insert"
                title="Insert a node here"
                y={0}
                onClick={() => actions.insertOn(data.wire)}
              >
                <Plus {...glyph} />
              </WireButton>
              <WireButton
                action="remove"
                title="Remove this wire"
                y={21}
                onClick={() => actions.removeWire(data.wire)}
              >
                <X {...glyph} />
              </WireButton>
            </>
          )}
        </g>
      )}
    </g>
  );
}
