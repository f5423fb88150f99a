import type { Json, JsonObject } from "../../api/json";
import type { Field, Problem } from "../../api/types";

export interface WidgetProps {
  field: Field;
  /** Undefined when it is left to its default. */
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
  /** The settings beside this one, with defaults filled in. */
  siblings: JsonObject;
  /** The same as they are saved, for a widget that sets several at once. At the top of a form, the node's config. */
  settings: JsonObject;
  onSettings: (settings: JsonObject) => void;
  problems: Problem[];
}

export function hasFormula(value: Json | undefined): boolean {
  return typeof value === "string" && value.includes("{{");
}

export function isShown({ showIf }: Field, siblings: JsonObject): boolean {
  return Object.entries(showIf).every(
    ([other, values]) => values.includes(siblings[other] ?? null) || hasFormula(siblings[other]),
  );
}

export function withSetting(settings: JsonObject, name: string, value: Json | undefined): JsonObject {
  const { [name]: _, ...others } = settings;
  return value === undefined ? others : { ...settings, [name]: value };
}
