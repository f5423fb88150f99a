import { Facet } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { create } from "zustand";
import type { Key } from "../../data/values";

/** How an input that holds code, not formulas, writes a field. */
export const codeFor = Facet.define<(path: Key[]) => string>();

export const holdsCode = (view: EditorView) => view.state.facet(codeFor).length > 0;

interface Targets {
  /** Every formula input on screen. */
  views: EditorView[];
  /** The one last used, which keeps its cursor while a field, sign or function is being picked. */
  last: EditorView | null;
}

export const useTargets = create<Targets>(() => ({ views: [], last: null }));

export function addTarget(view: EditorView): () => void {
  useTargets.setState(({ views }) => ({ views: [...views, view] }));
  return () =>
    useTargets.setState(({ views, last }) => ({
      views: views.filter((each) => each !== view),
      last: last === view ? null : last,
    }));
}

/** Makes a picked field go into this row, even while the cursor is in another of its inputs. */
export function aimAt(row: Element | null): void {
  const view = useTargets.getState().views.find(({ dom }) => row?.contains(dom));
  if (view) useTargets.setState({ last: view });
}

/** Acts on the input last used, or before any has been, on the first empty one. */
export function withTarget(act: (view: EditorView) => void): void {
  const { views, last } = useTargets.getState();
  const inOrder = views.toSorted((a, b) =>
    a.dom.compareDocumentPosition(b.dom) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1,
  );
  const view = last ?? inOrder.find(({ state }) => state.doc.length === 0) ?? inOrder[0];
  if (view) act(view);
}
