import { isJsonObject } from "../api/json";
import type { InputField, InputType, Json, JsonObject } from "../api/types";

function typeOf(value: Json): InputType {
  if (Array.isArray(value)) return "list";
  if (isJsonObject(value)) return "$file" in value ? "file" : "object";
  if (typeof value === "string") return value.includes("\n") ? "long_text" : "text";
  return value === null ? "text" : typeof value === "boolean" ? "boolean" : "number";
}

function fieldsOf(example: Json | undefined): [string, Json][] {
  return Object.entries(isJsonObject(example) ? example : {});
}

/** Input fields for an example's texts and numbers, such as a mail's subject. */
export function fieldsLike(example: Json | undefined): InputField[] {
  return fieldsOf(example)
    .map(([name, value]) => ({ name, value, type: typeOf(value) }))
    .filter(
      ({ value, type }) => value !== null && value !== "" && ["text", "long_text", "number"].includes(type),
    )
    .map(({ name, type }) => ({ name, type }));
}

/** The dotted names of a group's innermost fields. A name that holds a dot itself cannot be written so. */
function membersOf(group: Json): string[] {
  return fieldsOf(group).flatMap(([name, value]) => {
    if (!name || name.includes(".") || name !== name.trim()) return [];
    const inner = typeOf(value) === "object" ? membersOf(value) : [];
    return inner.length > 0 ? inner.map((member) => `${name}.${member}`) : [name];
  });
}

/** Start's rows for every field of a sample. A null does not show its type, so that field takes any value. */
export function declarationsFor(sample: Json | undefined): JsonObject[] {
  return fieldsOf(sample)
    .filter(([name]) => name)
    .map(([name, value]) => {
      const type = typeOf(value);
      const members = type === "object" ? membersOf(value) : [];
      return {
        name,
        type,
        ...(value === null && { converts: false }),
        ...(members.length > 0 && { members }),
      };
    });
}
