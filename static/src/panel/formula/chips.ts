// Draws a setting's text as chips and signs. The text itself, braces and all, is what gets saved.
import { type EditorState, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import classes from "./Formula.module.css";
import { describeType } from "./fieldTypes";
import { type Formula, formulasIn, onlyField, type Token } from "./syntax";
import { vocabulary } from "./vocabulary";

const SIGNS: Record<string, string> = {
  "*": "×",
  "/": "÷",
  "-": "−",
  "~": "&",
  "==": "=",
  "!=": "≠",
  ">=": "≥",
  "<=": "≤",
  "|": "→",
};

class Piece extends WidgetType {
  constructor(
    readonly className: string | undefined,
    readonly text: string,
    readonly attributes: Record<string, string> = {},
  ) {
    super();
  }

  eq(other: Piece) {
    return JSON.stringify(this) === JSON.stringify(other);
  }

  toDOM() {
    const piece = document.createElement("span");
    piece.className = this.className ?? "";
    piece.textContent = this.text;
    for (const [name, value] of Object.entries(this.attributes)) piece.setAttribute(name, value);
    return piece;
  }

  ignoreEvent() {
    return false;
  }
}

function chip(state: EditorState, { path }: Token): Piece {
  const known = state.facet(vocabulary);
  const field = known.find(path);
  const { name, mark } = describeType(field?.type);
  return new Piece(classes.chip, known.wordsFor(path), {
    "data-type": field?.type ?? "unknown",
    "data-mark": mark,
    title: field ? `${name}${field.sample && `, such as ${field.sample}`}` : "Not in the sample",
  });
}

function pieceFor(state: EditorState, token: Token, next: Token | undefined, previous: Token | undefined) {
  if (token.kind === "field") return chip(state, token);
  const sign = token.kind === "sign" && SIGNS[token.text];
  if (sign) return new Piece(classes.sign, sign);
  const isCalled = token.kind === "word" && (next?.text === "(" || previous?.text === "|");
  const called = isCalled && state.facet(vocabulary).functions.find(({ name }) => name === token.text);
  return called ? new Piece(classes.function, called.title, { title: called.help }) : undefined;
}

const focusChanged = StateEffect.define<boolean>();

/** A name stays as plain letters for as long as it is being typed. */
const activity = StateField.define<"away" | "here" | "typing">({
  create: () => "away",
  update(before, change) {
    const focus = change.effects.find((effect) => effect.is(focusChanged));
    if (focus && !focus.value) return "away";
    if (change.isUserEvent("input.type")) return "typing";
    if (before === "typing" && change.isUserEvent("delete")) return before;
    return focus || (before === "typing" && change.selection) ? "here" : before;
  },
});

/** Whether the formula is drawn as one bare chip, with no frame around it. */
function isBareChip(state: EditorState, formula: Formula): boolean {
  const { head } = state.selection.main;
  const holdsCursor = state.field(activity) !== "away" && formula.from < head && head < formula.to;
  return onlyField(formula) !== undefined && !holdsCursor;
}

function draw(state: EditorState): { pieces: DecorationSet; marks: DecorationSet } {
  const pieces: Range<Decoration>[] = [];
  const marks: Range<Decoration>[] = [];
  const put = (widget: Piece, from: number, to: number) =>
    pieces.push(Decoration.replace({ widget }).range(from, to));
  const typingAt = state.field(activity) === "typing" ? state.selection.main.head : -1;
  for (const formula of formulasIn(state.doc.toString())) {
    const { from, to, innerFrom, innerTo, tokens } = formula;
    if (tokens[0] && isBareChip(state, formula)) {
      put(chip(state, tokens[0]), from, to);
      continue;
    }
    put(new Piece(classes.opening, "ƒ", { title: "A formula" }), from, innerFrom);
    if (formula.isClosed) put(new Piece(classes.closing, "\u200b"), innerTo, to);
    if (innerFrom < innerTo) {
      marks.push(Decoration.mark({ class: classes.formula, inclusive: true }).range(innerFrom, innerTo));
    }
    tokens.forEach((token, index) => {
      const isBeingTyped =
        token.kind === "field" &&
        token.from < typingAt &&
        typingAt <= token.to + 1 &&
        /^\S*$/.test(state.sliceDoc(token.to, typingAt));
      const piece = isBeingTyped ? undefined : pieceFor(state, token, tokens[index + 1], tokens[index - 1]);
      if (piece) put(piece, token.from, token.to);
      if (token.kind === "text")
        marks.push(Decoration.mark({ class: classes.quoted }).range(token.from, token.to));
    });
  }
  return { pieces: Decoration.set(pieces, true), marks: Decoration.set(marks, true) };
}

const drawing = StateField.define({
  create: draw,
  update: (_, change) => draw(change.state),
  provide: (field) => [
    EditorView.decorations.from(field, ({ pieces }) => pieces),
    EditorView.outerDecorations.from(field, ({ marks }) => marks),
    EditorView.atomicRanges.of((view) => view.state.field(field).pieces),
  ],
});

export const chips = [activity, drawing, EditorView.focusChangeEffect.of((_, has) => focusChanged.of(has))];
