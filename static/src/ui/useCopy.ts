import { useTimeout } from "@mantine/hooks";
import { useState } from "react";
import { toastError } from "./toast";

const SHOWN_MS = 2000;

/** Browsers keep `navigator.clipboard` from pages on plain HTTP, which is how many an office reaches Circus. */
async function write(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  function supply(event: ClipboardEvent) {
    event.preventDefault();
    event.stopImmediatePropagation();
    event.clipboardData?.setData("text/plain", text);
  }
  addEventListener("copy", supply, true);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", supply, true);
  if (!isCopied) throw new Error("Refused");
}

export function useCopy(): { copied: boolean; copy: (text: string) => void } {
  const [copied, setCopied] = useState(false);
  const forgetting = useTimeout(() => setCopied(false), SHOWN_MS);
  async function copy(text: string) {
    try {
      await write(text);
      setCopied(true);
      forgetting.start();
    } catch {
      toastError(
        new Error("Your browser does not let this page copy. Select the text and copy it yourself."),
      );
    }
  }
  return { copied, copy };
}
