import { Button, Stack } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ComponentType, Suspense, useState } from "react";
import { flushSync } from "react-dom";
import type { Json, JsonObject } from "../../api/json";
import type { Field, Problem } from "../../api/types";
import { ChildInput, FlowChoice } from "./ChildFlow";
import { Choice, Example, NumberSetting, Plain, PortName, Secret, TimeZone, Toggle } from "./Fixed";
import { Formula, Structured } from "./Formulas";
import { Group, List } from "./Nested";
import { Pairs } from "./Pairs";
import { Problems } from "./Problems";
import { Rules } from "./Rules";
import { hasFormula, isShown, type WidgetProps, withSetting } from "./setting";

const WIDGETS: Record<string, ComponentType<WidgetProps>> = {
  text: Formula,
  value: Formula,
  json: Structured,
  plain: Plain,
  secret: Secret,
  number: NumberSetting,
  toggle: Toggle,
  choice: Choice,
  pairs: Pairs,
  rules: Rules,
  list: List,
  group: Group,
  flow: FlowChoice,
};

/** A widget that is not built in is drawn by the file NAME.widget.tsx, wherever that is. */
const ADDED = new Map(
  Object.entries(
    import.meta.glob<ComponentType<WidgetProps>>("../../**/*.widget.tsx", { eager: true, import: "default" }),
  ).map(([file, Widget]) => [file.replace(/^.*\/|\.widget\.tsx$/g, ""), Widget]),
);

function inputFor(field: Field, value: Json | undefined): ComponentType<WidgetProps> {
  const added = ADDED.get(field.widget);
  if (added) return added;
  if (field.inputsOf) return ChildInput;
  if (field.typeFrom) return Example;
  if (field.namesPort) return PortName;
  if (["toggle", "choice"].includes(field.widget) && hasFormula(value)) return Formula;
  return field.name === "timeZone" ? TimeZone : (WIDGETS[field.widget] ?? Structured);
}

function applies(field: Field, siblings: JsonObject): boolean {
  // "All" and "any" are the same for a single condition.
  if (field.name === "match" && "rules" in siblings)
    return Array.isArray(siblings.rules) && siblings.rules.length > 1;
  return isShown(field, siblings);
}

interface Props {
  fields: Field[];
  value: JsonObject;
  onChange: (value: JsonObject) => void;
  problems?: Problem[];
}

/** The inputs for any settings that the catalog describes. */
export function Form({ fields, value, onChange, problems = [] }: Props) {
  const siblings = { ...Object.fromEntries(fields.map((field) => [field.name, field.default])), ...value };
  const problemsOf = (field: Field) => problems.filter(({ setting }) => setting === field.name);
  const shown = fields.filter((field) => problemsOf(field).length > 0 || applies(field, siblings));
  const advanced = shown.filter((field) => field.advanced);
  const [wantsMore, setWantsMore] = useState(() =>
    advanced.some((field) => (value[field.name] ?? field.default) !== field.default),
  );
  const showsMore = wantsMore || advanced.some((field) => problemsOf(field).length > 0);

  function input(field: Field) {
    const Input = inputFor(field, value[field.name]);
    return (
      <Stack
        key={field.name}
        gap={4}
        data-widget={field.typeFrom ? `example-${siblings[field.typeFrom]}` : field.widget}
      >
        <Suspense>
          <Input
            field={field}
            value={value[field.name] ?? undefined}
            onChange={(next) => onChange(withSetting(value, field.name, next))}
            siblings={siblings}
            settings={value}
            onSettings={onChange}
            problems={problemsOf(field)}
          />
        </Suspense>
        <Problems problems={problemsOf(field)} />
      </Stack>
    );
  }

  return (
    <>
      {shown.filter((field) => !field.advanced).map(input)}
      {advanced.length > 0 && (
        <div>
          <Button
            variant="subtle"
            color="gray"
            size="compact-xs"
            ml={-8}
            aria-expanded={showsMore}
            leftSection={showsMore ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
            onClick={({ currentTarget }) => {
              flushSync(() => setWantsMore(!showsMore));
              // At the foot of the panel, what opens would otherwise be out of sight.
              if (!showsMore)
                currentTarget.parentElement?.nextElementSibling?.scrollIntoView({ block: "nearest" });
            }}
          >
            More options
          </Button>
        </div>
      )}
      {showsMore && advanced.map(input)}
    </>
  );
}
