// What the keys do in a setting, so that nobody has to type or mind a brace.

import { insertNewline } from "@codemirror/commands";
import { EditorState, Transaction } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";
import { numberness, TYPED_SIGNS } from "./arithmetic";
import { formulaBefore, insertSign, nameFields, write, writeFormula } from "./insertion";
import { type Formula, formulaAt, formulasIn, onlyField, onlyFormula } from "./syntax";
import { codeFor } from "./target";
import { givesText } from "./vocabulary";

/** Whether the position lies within quotes, closed or not. */
export function isInQuotes({ tokens }: Formula, position: number): boolean {
  return tokens.some(
    ({ kind, text, from, to }) => from < position && (kind === "text" ? position < to : /^["']$/.test(text)),
  );
}

function typeInFormula(view: EditorView, from: number, to: number, typed: string, formula: Formula): boolean {
  if (isInQuotes(formula, from)) return false;
  const lead = view.state.sliceDoc(formula.innerFrom, from);
  // Signs that are put in for the person come with their own spaces and closing brackets.
  if (
    from === to &&
    ((typed === " " && /(^| )$/.test(lead) && formula.isClosed) || (typed === "=" && lead.endsWith("==")))
  )
    return true;
  if (typed === ")" && view.state.sliceDoc(from, from + 1) === ")") {
    const whole = view.state.sliceDoc(formula.innerFrom, formula.innerTo);
    if (whole.split("(").length === whole.split(")").length) to += 1;
  }
  if (!/^[-+*/×÷−&%<>=,) ]$/.test(typed)) return false;
  const insert = typed === "=" && lead.endsWith(" ") ? "==" : (TYPED_SIGNS[typed] ?? typed);
  view.dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length },
    userEvent: "input",
  });
  nameFields(view, from);
  return true;
}

/** A times sign after a number always calculates. The others do where no sentence can be meant. */
function startsCalculation(state: EditorState, position: number, sign: string): boolean {
  const text = state.doc.toString();
  const last = formulaBefore(text, position);
  const mayBeSentence = state.facet(givesText);
  if (!last) return sign === "*" && !mayBeSentence && /^\d+(\.\d+)?\s*$/.test(text);
  if (last.gap.trim() !== "") return false;
  const isNumber = numberness(state, last.formula);
  if (sign === "*") return isNumber !== "no";
  return isNumber === "yes" && !mayBeSentence && onlyFormula(text) !== undefined;
}

function typeInText(view: EditorView, from: number, to: number, typed: string): boolean {
  const sign = TYPED_SIGNS[typed] ?? typed;
  if (typed === "=" && from === 0 && to === view.state.doc.length) writeFormula(view, { from, to }, "");
  else if (/^[-+*/]$/.test(sign) && from === to && startsCalculation(view.state, from, sign))
    insertSign(view, sign);
  else return false;
  return true;
}

const signs = EditorView.inputHandler.of((view, from, to, typed) => {
  if (view.composing) return false;
  const formula = formulaAt(view.state.doc.toString(), from);
  return formula ? typeInFormula(view, from, to, typed, formula) : typeInText(view, from, to, typed);
});

/** The braces cannot be seen, so an edit takes both of them or neither. */
const bracesStayPaired = EditorState.changeFilter.of((change) => {
  if (!change.isUserEvent("delete") && !change.isUserEvent("input")) return true;
  if (change.annotation(Transaction.userEvent) === "input.complete") return true;
  const removed: [number, number][] = [];
  change.changes.iterChangedRanges((from, to) => from < to && removed.push([from, to]));
  const cut = formulasIn(change.startState.doc.toString()).filter(
    ({ from, to, innerFrom, innerTo, isClosed }) =>
      isClosed &&
      removed.some(
        ([start, end]) =>
          start < to && end > from && (start > from || end < to) && (start < innerFrom || end > innerTo),
      ),
  );
  return (
    cut.length === 0 || cut.flatMap(({ from, innerFrom, innerTo, to }) => [from, innerFrom, innerTo, to])
  );
});

const removeEmptyFormula: Command = (view) => {
  const { head, empty } = view.state.selection.main;
  const formula = formulasIn(view.state.doc.toString()).find(({ from, to }) => from < head && head <= to);
  if (!empty || !formula || formula.tokens.length > 0) return false;
  write(view, formula, "");
  return true;
};

/** Where the cursor belongs on arriving at the end: inside the formula, if the setting is one calculation. */
export function endOf(state: EditorState): number {
  const isCode = state.facet(codeFor).length > 0;
  const formula = isCode || state.facet(givesText) ? undefined : onlyFormula(state.doc.toString());
  return formula && !onlyField(formula) ? formula.innerTo : state.doc.length;
}

const clickLandsInside = EditorState.transactionFilter.of((change) => {
  const { empty, head } = change.newSelection.main;
  const isAtEnd = change.isUserEvent("select.pointer") && empty && head === change.newDoc.length;
  return isAtEnd ? [change, { selection: { anchor: endOf(change.startState) } }] : change;
});

export const typing = [
  signs,
  bracesStayPaired,
  clickLandsInside,
  keymap.of([
    { key: "Backspace", run: removeEmptyFormula },
    {
      key: "Enter",
      run: () => true,
      shift: insertNewline,
    },
  ]),
];
