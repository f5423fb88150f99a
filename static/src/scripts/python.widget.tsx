import { Decoration, EditorView, placeholder } from "@codemirror/view";
import { Text } from "@mantine/core";
import { useId, useMemo } from "react";
import { toTyped } from "../data/values";
import { Labelled } from "../panel/form/Labelled";
import type { WidgetProps } from "../panel/form/setting";
import formulaClasses from "../panel/formula/Formula.module.css";
import { useSettingView } from "../panel/formula/useSettingView";
import classes from "./Code.module.css";
import { pythonEditing } from "./language";

const faultyLine = (number: number) =>
  EditorView.decorations.compute(["doc"], ({ doc }) =>
    number >= 1 && number <= doc.lines
      ? Decoration.set(Decoration.line({ class: classes.faulty }).range(doc.line(number).from))
      : Decoration.none,
  );

export default function Python({ field, value, onChange, problems }: WidgetProps) {
  const hintId = useId();
  const faulty = Number(problems[0]?.message.match(/Line (\d+) is not/)?.[1]);
  const changing = useMemo(
    () => [
      placeholder(field.placeholder),
      faultyLine(faulty),
      EditorView.contentAttributes.of({
        "aria-label": field.label,
        "aria-describedby": hintId,
        tabindex: "0",
        // Escape lets Tab leave the box, so it must not close the dialog around it.
        "data-mantine-stop-propagation": "true",
      }),
    ],
    [field, faulty, hintId],
  );
  const { frame } = useSettingView({
    text: toTyped(value),
    onType: (typed) => onChange(typed || undefined),
    fixed: pythonEditing,
    changing,
  });

  return (
    <Labelled field={field}>
      <div ref={frame} className={`${formulaClasses.input} ${classes.code}`} data-invalid={faulty > 0} />
      <Text id={hintId} size="xs" c="dimmed" mt={4}>
        Tab indents. To leave the box, press Escape and then Tab.
      </Text>
    </Labelled>
  );
}
