import { Button } from "@mantine/core";
import { Plus } from "lucide-react";
import { flushSync } from "react-dom";
import { aimAt } from "../formula/target";

/** Adds a row just above itself, and puts the cursor in it. */
export function AddButton({ children, onAdd }: { children: string; onAdd: () => void }) {
  return (
    <Button
      variant="subtle"
      size="compact-sm"
      mr="auto"
      leftSection={<Plus size={14} />}
      onClick={({ currentTarget }) => {
        flushSync(onAdd);
        const row = currentTarget.previousElementSibling;
        aimAt(row);
        row?.scrollIntoView({ block: "nearest" });
        row?.querySelector<HTMLElement>("input, [contenteditable]")?.focus();
      }}
    >
      {children}
    </Button>
  );
}
