import { isSafeNumber, LosslessNumber, parse, stringify } from "lossless-json";

/** A number that a double cannot hold stays a `LosslessNumber`, which prints and saves digit for digit. */
export type Json = null | boolean | number | LosslessNumber | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

function parseNumber(text: string): number | LosslessNumber {
  return isSafeNumber(text) ? Number(text) : new LosslessNumber(text);
}

export function parseJson<T = Json>(text: string): T {
  return parse(text, null, parseNumber) as T;
}

export function stringifyJson(value: unknown, indent?: number): string {
  return stringify(value, null, indent) ?? "null";
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber)
  );
}
