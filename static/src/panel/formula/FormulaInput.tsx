import { completionStatus, startCompletion } from "@codemirror/autocomplete";
import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder } from "@codemirror/view";
import { useEffect, useMemo } from "react";
import type { Json } from "../../api/json";
import { useTyped } from "../../data/useTyped";
import { fromTyped, toTyped } from "../../data/values";
import { useSampleContext } from "../sample/context";
import { chips } from "./chips";
import { completion } from "./completion";
import classes from "./Formula.module.css";
import { nameFields, nameLoneField } from "./insertion";
import { useTargets } from "./target";
import { typing } from "./typing";
import { useSettingView } from "./useSettingView";
import { givesText } from "./vocabulary";

export interface FormulaInputProps {
  label: string;
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
  /** Whether what is typed stays text. Otherwise 12 is a number, and a lone formula keeps its type. */
  isText?: boolean;
  /** Several lines high, and Enter starts a new one. */
  isLong?: boolean;
  placeholder?: string;
  describedBy?: string;
  isInvalid?: boolean;
  /** Lists the fields while it is empty, and takes a typed name for the field of that name. */
  picksField?: boolean;
}

const fixed = [
  chips,
  completion,
  typing,
  history(),
  keymap.of([...standardKeymap, ...historyKeymap]),
  // Tells the surrounding dialog that Escape is taken while suggestions are open.
  EditorView.contentAttributes.of((view) =>
    completionStatus(view.state) === "active" ? { "data-mantine-stop-propagation": "true" } : null,
  ),
];

/** An input for text, fields and calculations in any mix. */
export function FormulaInput({
  label,
  value,
  onChange,
  isText = false,
  isLong = false,
  placeholder = "",
  describedBy,
  isInvalid,
  picksField,
}: FormulaInputProps) {
  const { known } = useSampleContext();
  const [text, remember] = useTyped(value, toTyped);
  const changing = useMemo(
    () => [
      givesText.of(isText),
      showPlaceholder(placeholder),
      isLong ? Prec.high(keymap.of([{ key: "Enter", run: insertNewline }])) : [],
      EditorView.contentAttributes.of({
        "aria-label": label,
        "aria-invalid": String(Boolean(isInvalid)),
        tabindex: "0",
        ...(describedBy && { "aria-describedby": describedBy }),
      }),
    ],
    [isText, placeholder, label, describedBy, isInvalid, isLong],
  );
  const { frame, view, hasFocus } = useSettingView({
    text,
    fixed,
    changing,
    onType(next) {
      const meaning = next === "" ? undefined : isText ? next : fromTyped(next);
      remember(next, meaning);
      onChange(meaning);
    },
    onLeave(left, textOnEntering) {
      if (picksField && left.state.doc.toString() !== textOnEntering) nameLoneField(left);
      nameFields(left);
    },
  });
  const isTarget = useTargets(({ last }) => last !== null && last === view);

  useEffect(() => {
    if (picksField && hasFocus && known.fields.length > 0 && view?.state.doc.length === 0)
      startCompletion(view);
  }, [view, picksField, hasFocus, known]);

  return (
    <div
      ref={frame}
      className={classes.input}
      data-target={isTarget}
      data-invalid={isInvalid}
      data-long={isLong}
    />
  );
}
