import { isJsonObject } from "../api/json";
import type { InputField, Json } from "../api/types";

/** Input fields for an example's texts and numbers, such as a mail's subject. */
export function fieldsLike(example: Json | undefined): InputField[] {
  return Object.entries(isJsonObject(example) ? example : {}).flatMap(([name, value]): InputField[] => {
    if (typeof value === "number") return [{ name, type: "number" }];
    return typeof value === "string" && value
      ? [{ name, type: value.includes("\n") ? "long_text" : "text" }]
      : [];
  });
}
