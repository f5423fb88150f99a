import { Annotation, type ChangeSpec, Compartment, type Extension, Transaction } from "@codemirror/state";
import { EditorView, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { pageMeta } from "../../api/page";
import { MASK } from "../../api/types";
import { useEditor } from "../../editor/store";
import { useSampleContext } from "../sample/context";
import { dropping } from "./dragging";
import { addTarget, useTargets } from "./target";
import { endOf } from "./typing";
import { vocabulary } from "./vocabulary";

interface Setting {
  text: string;
  onType: (text: string) => void;
  onLeave?: (view: EditorView, textOnEntering: string) => void;
  fixed: Extension;
  /** Put in afresh whenever it is another value, so it should be memoised. */
  changing: Extension;
}

const fromOutside = Annotation.define<true>();
const options = new Compartment();

/** Leaves out what both texts begin and end with, so that a cursor there stays where it is. */
function difference(before: string, after: string): ChangeSpec {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

/** A CodeMirror editor in `frame` that keeps in step with a setting's text, and takes the sample's fields. */
export function useSettingView({ text, onType, onLeave, fixed, changing }: Setting) {
  const { known } = useSampleContext();
  const canEdit = useEditor((state) => state.canEdit);
  const frame = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView | null>(null);
  const [hasFocus, setHasFocus] = useState(false);
  const textOnEntering = useRef("");
  const isAheadOfText = useRef(false);

  const report = useEffectEvent((typed: string) => {
    isAheadOfText.current = true;
    onType(typed);
  });
  const leave = useEffectEvent((left: EditorView) => {
    onLeave?.(left, textOnEntering.current);
    setHasFocus(false);
  });

  useLayoutEffect(() => {
    const created = new EditorView({
      parent: frame.current ?? undefined,
      extensions: [
        fixed,
        dropping,
        options.of([]),
        EditorView.lineWrapping,
        EditorView.cspNonce.of(pageMeta("csp-nonce")),
        tooltips({ parent: document.body }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((each) => each.annotation(fromOutside)))
            report(state.doc.toString());
        }),
        EditorView.domEventObservers({
          focus(_, entered) {
            setHasFocus(true);
            useTargets.setState({ last: entered });
            textOnEntering.current = entered.state.doc.toString();
          },
          blur: (_, left) => leave(left),
        }),
      ],
    });
    setView(created);
    const forget = addTarget(created);
    return () => {
      forget();
      created.destroy();
    };
  }, [fixed]);

  useLayoutEffect(() => {
    view?.dispatch({
      effects: options.reconfigure([changing, vocabulary.of(known), EditorView.editable.of(canEdit)]),
    });
  }, [view, changing, known, canEdit]);

  // A colleague's change must show even under the cursor, or the next key would write over it.
  useEffect(() => {
    if (!view) return;
    const shown = view.state.doc.toString();
    const isEntered = hasFocus || view.hasFocus;
    if (text === shown) isAheadOfText.current = false;
    // A save may swap a half-typed credential for its mask.
    if (text === shown || (isEntered && (isAheadOfText.current || text.includes(MASK)))) return;
    isAheadOfText.current = false;
    view.dispatch({
      changes: difference(shown, text),
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
    if (!isEntered) view.dispatch({ selection: { anchor: endOf(view.state) } });
  }, [view, text, hasFocus]);

  return { frame, view, hasFocus };
}
