// What a click on a field, a sign or a function does to the setting being edited.
import { startCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import type { FormulaFunction, ValueType } from "../../api/types";
import type { Key } from "../../data/values";
import { asArithmetic, numberness } from "./arithmetic";
import {
  braced,
  type Formula,
  formulaAt,
  formulasIn,
  inside,
  onlyField,
  onlyFormula,
  pathText,
  quoted,
} from "./syntax";
import { codeFor } from "./target";
import { givesText, vocabulary } from "./vocabulary";

interface Span {
  from: number;
  to: number;
}

const CLOSING = " }}";
const ENDS_IN_TIMES = /^\s*[x×*]\s*$/;

/** Replaces the span with `before` + `after`, leaving the cursor between the two. */
export function write(view: EditorView, { from, to }: Span, before: string, after = ""): void {
  view.dispatch({
    changes: { from, to, insert: before + after },
    selection: { anchor: from + before.length },
    userEvent: "input.complete",
    scrollIntoView: true,
  });
  view.focus();
}

/** Replaces the span with a formula, leaving the cursor in it. */
export function writeFormula(view: EditorView, span: Span, before: string, after = ""): void {
  write(view, span, `{{ ${before}`, after + CLOSING);
}

/** The last formula that ends at or before the position, and what stands between. */
export function formulaBefore(text: string, position: number): { formula: Formula; gap: string } | undefined {
  const formula = formulasIn(text).findLast(({ to, isClosed }) => isClosed && to <= position);
  return formula && { formula, gap: text.slice(formula.to, position) };
}

export function insertField(view: EditorView, path: Key[], span: Span = view.state.selection.main): void {
  const text = view.state.doc.toString();
  const around = formulaAt(text, span.from);
  const [code] = view.state.facet(codeFor);
  if (code) write(view, span, code(path));
  else if (around) insertInFormula(view, pathText(path), span, around);
  else if (holdsOneField(view)) write(view, { from: 0, to: text.length }, braced(pathText(path)));
  else insertInText(view, pathText(path), span);
}

/** Outside a sentence, a second field straight after the first is a change of mind: joined, 5 and 17 would be 517. */
function holdsOneField({ state }: EditorView): boolean {
  const text = state.doc.toString();
  const formula = onlyFormula(text);
  return !state.facet(givesText) && text === text.trim() && Boolean(formula && onlyField(formula));
}

function insertInFormula(view: EditorView, field: string, span: Span, around: Formula): void {
  const lead = view.state.sliceDoc(around.innerFrom, span.from);
  const spaced = (/[^\s([]$/.test(lead) ? " " : "") + field;
  const tail = view.state.sliceDoc(span.to, around.innerTo);
  const isBalanced = lead.split("(").length === lead.split(")").length;
  const isSentence = view.state.facet(givesText) || !onlyFormula(view.state.doc.toString());
  // In a sentence, what is typed after the last field of a sum is more of the sentence.
  const leaves = isSentence && around.isClosed && tail === "" && lead !== "" && isBalanced;
  if (leaves) write(view, { from: span.from, to: around.to }, spaced + CLOSING);
  else write(view, span, spaced, /^\w/.test(tail) ? " " : "");
}

function insertInText(view: EditorView, field: string, span: Span): void {
  const { state } = view;
  const text = state.sliceDoc(0, span.from) + braced(field) + state.sliceDoc(span.to);
  const formulas = formulasIn(text);
  const sum = state.facet(givesText) ? undefined : asArithmetic(text);
  const isTimes = (formula: Formula) => ENDS_IN_TIMES.test(text.slice(formula.to, span.from));
  const added = formulas.find(({ from }) => from === span.from);
  const last = formulaBefore(text, span.from)?.formula;
  if (sum && formulas.every((formula) => numberness(state, formula) === "yes")) {
    writeFormula(view, { from: 0, to: state.doc.length }, sum);
  } else if (
    last &&
    added &&
    isTimes(last) &&
    [last, added].every((each) => numberness(state, each) !== "no")
  ) {
    write(view, { from: last.from, to: span.to }, braced(`${inside(text, last)} * ${field}`));
  } else {
    write(view, span, braced(field));
  }
}

/** Goes on with the formula at the cursor, or makes one from the field or number just before it. */
export function insertSign(view: EditorView, sign: string): void {
  const text = view.state.doc.toString();
  const span = view.state.selection.main;
  const around = formulaAt(text, span.from);
  const last = formulaBefore(text, span.from);
  if (around) {
    write(view, span, `${/\S$/.test(text.slice(around.innerFrom, span.from)) ? " " : ""}${sign} `);
  } else if (last?.gap.trim() === "") {
    writeFormula(view, { from: last.formula.from, to: span.to }, `${inside(text, last.formula)} ${sign} `);
  } else {
    const [number = ""] = text.slice(0, span.from).match(/\d+(\.\d+)?\s*$/) ?? [];
    writeFormula(
      view,
      { from: span.from - number.length, to: span.to },
      number && `${number.trim()} ${sign} `,
    );
  }
}

/** What brackets or a function should go around: the selection, else the formula at or just before the cursor. */
function subjectOf(view: EditorView): { span: Span; text: string; isInFormula: boolean } {
  const text = view.state.doc.toString();
  const span = view.state.selection.main;
  const selected = text.slice(span.from, span.to);
  const around = formulaAt(text, span.from);
  if (around) {
    const awaitsValue = /(^|[-+*/~(,<>=%])\s*$/.test(text.slice(around.innerFrom, span.from));
    if (!span.empty || awaitsValue) return { span, text: selected, isInFormula: true };
    const field = around.tokens.find(({ kind, to }) => kind === "field" && to === span.from);
    if (field && field.to < around.innerTo) return { span: field, text: field.text, isInFormula: true };
    return { span: around, text: inside(text, around), isInFormula: false };
  }
  if (!span.empty) {
    const only = onlyFormula(selected);
    const literal = /^\d+(\.\d+)?$/.test(selected) ? selected : quoted(selected);
    const subject = only ? inside(selected, only) : asArithmetic(selected);
    if (subject || !selected.includes("{{")) return { span, text: subject ?? literal, isInFormula: false };
  }
  const last = formulaBefore(text, span.to);
  if (last?.gap === "") return { span: last.formula, text: inside(text, last.formula), isInFormula: false };
  return { span: { from: span.to, to: span.to }, text: "", isInFormula: false };
}

/** The type of the value that a function picked now would work on, where that is plain to see. */
export function subjectType(view: EditorView): ValueType | null | undefined {
  const { tokens = [] } = formulasIn(braced(subjectOf(view).text))[0] ?? {};
  if (tokens.length === 1 && tokens[0]?.kind === "field")
    return view.state.facet(vocabulary).find(tokens[0].path)?.type;
  return tokens.some(({ text }) => /^[-+*/]$/.test(text)) ? "number" : undefined;
}

export function insertBrackets(view: EditorView): void {
  const { span, text, isInFormula } = subjectOf(view);
  (isInFormula ? write : writeFormula)(view, span, text ? `(${text})` : "(", text ? "" : ")");
}

/** A function works on the value before its arrow, so a calculation goes in brackets first. */
function asOneValue(expression: string): string {
  let depth = 0;
  const isCompound = formulasIn(braced(expression))[0]?.tokens.some(({ kind, text }) => {
    depth += Number(/^[([{]$/.test(text)) - Number(/^[)\]}]$/.test(text));
    return depth === 0 && (kind === "sign" ? !/^[|.)\]}]$/.test(text) : /^(and|or|not|in|is|if)$/.test(text));
  });
  return isCompound ? `(${expression})` : expression;
}

/** The function with its example's arguments, which show what belongs there. */
export function callText(called: FormulaFunction): string {
  const { name, takes } = called;
  const shown = called.arguments.filter(({ example, required }) => example !== null || required);
  const examples = shown.map(({ example }) => example ?? '""').join(", ");
  return examples || takes.length === 0 ? `${name}(${examples})` : name;
}

/** Whether the function takes a column's name, and the value is a list whose rows have columns. */
function needsColumn(view: EditorView, called: FormulaFunction, subject: string): boolean {
  const path = formulasIn(braced(subject)).map(onlyField)[0]?.path;
  const isTable = path !== undefined && view.state.facet(vocabulary).find([...path, 0])?.type === "object";
  return isTable && called.arguments[0]?.name === "field";
}

export function insertFunction(view: EditorView, called: FormulaFunction): void {
  if (called.takes.length === 0) {
    const span = view.state.selection.main;
    (formulaAt(view.state.doc.toString(), span.from) ? write : writeFormula)(view, span, callText(called));
    return;
  }
  const { span, text, isInFormula } = subjectOf(view);
  const put = isInFormula ? write : writeFormula;
  if (text && !needsColumn(view, called, text)) {
    put(view, span, `${asOneValue(text)} | ${callText(called)}`);
    return;
  }
  if (text) put(view, span, `${text} | ${called.name}('`, "')");
  else put(view, span, "", ` | ${callText(called)}`);
  startCompletion(view);
}

/** Where a field is asked for, a name typed by itself means the field of that name. */
export function nameLoneField(view: EditorView): void {
  const name = view.state.doc.toString().trim();
  if (!/^(?!true$|false$)[\p{L}_][\p{L}\p{N}_ ]*$/u.test(name)) return;
  const known = view.state.facet(vocabulary);
  const insert = braced(pathText(known.named(name)?.path ?? known.pathFor(name)));
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
}

/** The changes that turn bare words in formulas, such as "price", into the fields that `pathOf` gives for them. */
function namings(setting: string, pathOf: (word: string) => Key[] | undefined) {
  return formulasIn(setting).flatMap(({ tokens }) =>
    tokens.flatMap(({ kind, text, from, to }, index) => {
      const isFunction =
        /^[(=]$/.test(tokens[index + 1]?.text ?? "") || /^[|.]$/.test(tokens[index - 1]?.text ?? "");
      const isKeyword = /^(and|or|not|in|is|if|else|true|false|none)$/i.test(text);
      const path = kind === "word" && !isFunction && !isKeyword && pathOf(text);
      return path ? { from, to, insert: pathText(path) } : [];
    }),
  );
}

export function withFieldsNamed(setting: string, pathOf: (word: string) => Key[] | undefined): string {
  return namings(setting, pathOf).reduceRight(
    (text, { from, to, insert }) => text.slice(0, from) + insert + text.slice(to),
    setting,
  );
}

export function nameFields(view: EditorView, endingAt?: number): void {
  const known = view.state.facet(vocabulary);
  const changes = namings(view.state.doc.toString(), (word) => known.named(word)?.path).filter(
    ({ to }) => (endingAt ?? to) === to,
  );
  if (changes.length > 0) view.dispatch({ changes });
}
