import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { EditorView } from "@codemirror/view";
import type { FormulaFunction } from "../../api/types";
import type { Key } from "../../data/values";
import classes from "./Formula.module.css";
import { describeType } from "./fieldTypes";
import { callText, insertField, insertFunction, write } from "./insertion";
import { type Formula, formulaAt, pathText } from "./syntax";
import { isInQuotes } from "./typing";
import { givesText, type NamedField, type Vocabulary, vocabulary } from "./vocabulary";

const WORD = /[\p{L}_][\p{L}\p{N}_]*/u;

function applyField(path: Key[], leadLength: number) {
  return (view: EditorView, _: Completion, from: number, to: number) =>
    insertField(view, path, { from: from - leadLength, to });
}

/** In a loop, a field of some list's first item is easily taken for this pass's own, and the first pass hides the slip. */
function sectionOf({ groups }: Vocabulary, { group, path }: NamedField): Completion["section"] {
  const isInLoop = groups.some((each) => each.path[0] === "loop");
  const isOfThisPass = group === groups[0] || path[0] === "loop" || path[0] === "payload";
  return isInLoop && !isOfThisPass && path.includes(0)
    ? { name: "From the first item of a list", rank: groups.length - 0.5 }
    : { name: group.title, rank: groups.indexOf(group) };
}

function fieldOption(known: Vocabulary, field: NamedField, leadLength = 0): Completion {
  const isWhole = field.path.length === field.group.path.length;
  return {
    label: field.words,
    detail: ` ${field.sample}`,
    type: field.type ?? "unknown",
    section: sectionOf(known, field),
    boost: isWhole ? -50 : undefined,
    apply: applyField(field.path, leadLength),
  };
}

function functionOption(known: Vocabulary, called: FormulaFunction, hasArrow: boolean): Completion {
  return {
    // Found by either name, shown by the plain one.
    label: `${called.title} ${called.name}`,
    displayLabel: called.title,
    detail: ` ${called.help}`,
    type: "function",
    section: { name: "Functions", rank: known.groups.length },
    apply: (view, _, from, to) => {
      write(view, { from, to }, hasArrow ? callText(called) : "");
      if (hasArrow) return;
      const spaces = view.state.sliceDoc(0, from).match(/(?<=[\w)\]'"]) +$/)?.[0].length ?? 0;
      write(view, { from: from - spaces, to: from }, "");
      insertFunction(view, called);
    },
  };
}

/** Before any run nobody may know what a message holds, so a field can be asked for by name. */
function byName(known: Vocabulary, name: string, leadLength: number): Completion[] {
  if (name === "" || known.named(name)) return [];
  return [
    {
      label: name,
      displayLabel: `A field named “${name}”`,
      type: "unknown",
      section: { name: "Not in the sample", rank: known.groups.length + 1 },
      apply: applyField(known.pathFor(name), leadLength),
    },
  ];
}

/** Inside quotes, a function that works on a list asks for one of its columns. */
function columns(context: CompletionContext, known: Vocabulary, formula: Formula): CompletionResult | null {
  const list = formula.tokens.findLast(
    ({ path, to }) => to <= context.pos && path.length > 0 && known.find(path)?.type === "list",
  );
  const typed = context.matchBefore(/['"][^'"]*/);
  if (!list || !typed) return null;
  const firstRow = pathText([...list.path, 0]);
  const options = known.fields
    .filter(({ path }) => pathText(path.slice(0, -1)) === firstRow)
    .map(({ path, type, sample }) => ({
      label: String(path.at(-1)),
      detail: ` ${sample}`,
      type: type ?? "unknown",
    }));
  const rest = context.state.sliceDoc(context.pos, formula.innerTo).match(/^[^'"]*(?=['"])/)?.[0] ?? "";
  return { from: typed.from + 1, to: context.pos + rest.length, options, filter: rest === "" };
}

function inFormula(context: CompletionContext, known: Vocabulary, formula: Formula): CompletionResult | null {
  if (isInQuotes(formula, context.pos)) return columns(context, known, formula);
  const dotted = context.matchBefore(/[A-Za-z_]\w*\.[\w.]*/);
  if (dotted) {
    const options = known.fields
      .filter(({ path }) => pathText(path).startsWith(dotted.text) && pathText(path) !== dotted.text)
      .map((field) => ({
        ...fieldOption(known, field),
        label: pathText(field.path),
        displayLabel: field.words,
      }));
    return { from: dotted.from, options };
  }
  const word = context.matchBefore(WORD);
  const from = word?.from ?? context.pos;
  const lead = context.state.sliceDoc(formula.innerFrom, from);
  const isPiped = /\|\s*$/.test(lead);
  if (isPiped) {
    const filters = known.functions.filter(({ takes }) => takes.length > 0);
    return { from, options: filters.map((called) => functionOption(known, called, true)) };
  }
  const leadLength = lead.endsWith("@") ? 1 : 0;
  if (!word && !leadLength && !context.explicit && lead !== "") return null;
  // After a value only a function can follow, or a word such as "if", which needs no help.
  if (!leadLength && /[\w)\]'"]\s*$/.test(lead) && !/\b(and|or|not|in|if|else)\s+$/.test(lead)) {
    const filters = known.functions.filter(({ takes }) => takes.length > 0);
    return { from, options: filters.map((called) => functionOption(known, called, false)) };
  }
  const options = [
    ...known.fields.map((field) => fieldOption(known, field, leadLength)),
    ...(leadLength ? [] : known.functions.map((called) => functionOption(known, called, false))),
    ...byName(known, word?.text ?? "", leadLength),
  ];
  return { from, options };
}

function inText(context: CompletionContext, known: Vocabulary): CompletionResult | null {
  const fields = (leadLength: number) => known.fields.map((field) => fieldOption(known, field, leadLength));
  // An @ in the middle of a word belongs to a mail address.
  const mention = context.matchBefore(/(?<![\p{L}\p{N}._}-])@[\p{L}\p{N}_]*/u);
  if (mention)
    return { from: mention.from + 1, options: [...fields(1), ...byName(known, mention.text.slice(1), 1)] };
  const word = context.matchBefore(WORD);
  const isAllThereIs = word?.text === context.state.doc.toString() && !context.state.facet(givesText);
  if (!isAllThereIs) return context.explicit ? { from: context.pos, options: fields(0) } : null;
  const typed = word.text.toLowerCase();
  // A short value, such as AT for Austria, is inside many names that it does not mean.
  const near = known.fields.filter(({ label }) =>
    typed.length > 2 ? label.toLowerCase().includes(typed) : label.toLowerCase().startsWith(typed),
  );
  return { from: 0, options: near.map((field) => fieldOption(known, field)) };
}

function suggest(context: CompletionContext): CompletionResult | null {
  const known = context.state.facet(vocabulary);
  const formula = formulaAt(context.state.doc.toString(), context.pos);
  return formula ? inFormula(context, known, formula) : inText(context, known);
}

function typeMark({ type }: Completion): HTMLElement {
  const mark = document.createElement("span");
  mark.className = classes.mark ?? "";
  mark.dataset.type = type;
  mark.dataset.mark = type === "function" ? "ƒ" : describeType(type).mark;
  mark.ariaHidden = "true";
  return mark;
}

const suggestions = autocompletion({
  override: [suggest],
  icons: false,
  activateOnTypingDelay: 0,
  interactionDelay: 0,
  // Equal matches keep the order in which the data has them.
  compareCompletions: () => 0,
  addToOptions: [{ render: typeMark, position: 20 }],
  tooltipClass: () => classes.suggestions ?? "",
});

/** Whatever scrolls must be able to take the keyboard's focus. */
export const focusableList = EditorView.updateListener.of(({ view }) =>
  document.getElementById(view.contentDOM.getAttribute("aria-controls") ?? "")?.setAttribute("tabindex", "0"),
);

export const completion = [suggestions, focusableList];
