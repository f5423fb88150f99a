import { useWindowEvent } from "@mantine/hooks";
import {
  type ChangeEvent,
  type KeyboardEvent,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from "react";

/** For an input that hands over its text only when it is left. `typed` is null while it holds none back. */
export function useUntilLeft(handOver: (text: string) => void) {
  const [typed, setTyped] = useState<string | null>(null);
  const held = useRef("");

  function type(text: string | null) {
    held.current = text?.trim() ?? "";
    setTyped(text);
  }
  function leave() {
    if (held.current) handOver(held.current);
    type(null);
  }

  // Going Back takes the input away without a blur.
  const onRemoval = useEffectEvent(leave);
  useLayoutEffect(() => () => onRemoval(), []);
  useWindowEvent("beforeunload", (event) => held.current && event.preventDefault());

  const events = {
    onChange: (event: ChangeEvent<HTMLInputElement>) => type(event.currentTarget.value),
    onBlur: leave,
    onKeyDown: ({ key }: KeyboardEvent) => key === "Enter" && leave(),
  };
  return { typed, type, events };
}
