import { isJsonObject, type Json, type JsonObject, parseJson, stringifyJson } from "../api/json";

/** A step down into a value: a field's name or a list's position. */
export type Key = string | number;

export function isNested(value: Json | undefined): value is Json[] | JsonObject {
  return Array.isArray(value) || isJsonObject(value);
}

export function childOf(value: Json | undefined, key: Key): Json | undefined {
  return isNested(value) && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;
}

export function entriesOf(value: Json[] | JsonObject): [Key, Json][] {
  return Array.isArray(value) ? [...value.entries()] : Object.entries(value);
}

/** People count a list's items from 1. */
export function keyInWords(key: Key): string {
  return typeof key === "number" ? `Item ${key + 1}` : key;
}

/** Both `unit_price` and `unitPrice` read as "Unit price", as they do on chips. */
export function nameInWords(name: string): string {
  const words = name.replace(/(?<=[a-z])[A-Z](?=[a-z]|$)/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(names: string[]): string {
  return new Intl.ListFormat("en").format(names);
}

/** A value in one line. Lists and records give their size. */
export function brief(value: Json): string {
  if (Array.isArray(value)) return counted(value.length, "item");
  if (isJsonObject(value)) return counted(Object.keys(value).length, "field");
  if (value === null) return "nothing";
  if (typeof value === "boolean") return value ? "yes" : "no";
  return value === "" ? "empty text" : String(value);
}

/** Every field name found in a list's records, in the order first met. */
export function columnsOf(rows: Json[]): string[] {
  const names = new Set<string>();
  for (const row of rows) if (isJsonObject(row)) for (const name in row) names.add(name);
  return [...names];
}

export function toTyped(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : stringifyJson(value);
}

/** What someone means by what they typed: 12.5 is a number, while 007 and +49 stay text. */
export function fromTyped(text: string): Json {
  if (!/^(-?\d+(\.\d+)?|true|false|\s*[[{].*)$/s.test(text)) return text;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}
