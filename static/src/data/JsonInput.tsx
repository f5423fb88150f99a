import { Textarea } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { type Json, parseJson, stringifyJson } from "../api/json";
import { useObjection } from "../ui/Form";
import { useTyped } from "./useTyped";

interface Props {
  label: string;
  description?: ReactNode;
  hideLabel?: boolean;
  value: Json | undefined;
  /** Called only for text that is JSON, or empty. */
  onChange: (value: Json | undefined) => void;
}

export function JsonInput({ label, description, hideLabel, value, onChange }: Props) {
  const [text, remember] = useTyped(value, (json) => (json === undefined ? "" : stringifyJson(json, 2)));
  const [fault, setFault] = useState<{ text: string; message: string } | null>(null);
  const complaint = fault?.text === text && fault.message;
  useObjection(complaint && `“${label}” is not JSON yet. Mend it, or empty it.`);

  function type(next: string) {
    let parsed: Json | undefined;
    try {
      parsed = next.trim() === "" ? undefined : parseJson(next);
    } catch (error) {
      remember(next, value);
      setFault({ text: next, message: `This is not JSON yet. ${(error as Error).message}.` });
      return;
    }
    remember(next, parsed);
    onChange(parsed);
  }

  return (
    <Textarea
      label={hideLabel ? undefined : label}
      aria-label={label}
      description={description}
      error={complaint}
      value={text}
      onChange={(event) => type(event.currentTarget.value)}
      rows={Math.min(14, Math.max(4, text.split("\n", 14).length))}
      resize="vertical"
      spellCheck={false}
      styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } }}
    />
  );
}
