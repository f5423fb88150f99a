import { Anchor, PasswordInput } from "@mantine/core";
import { useState } from "react";
import { MASK } from "../api/types";
import type { WidgetProps } from "../panel/form/setting";

/** A stored secret comes as a mask. The input is then empty, and whenever it is empty again the mask goes back. */
export default function PasswordWidget({ field, value, onChange, problems }: WidgetProps) {
  const [hasStored, setHasStored] = useState(false);
  const isStored = value === MASK;
  if (isStored && !hasStored) setHasStored(true);
  function remove() {
    setHasStored(false);
    onChange(undefined);
  }
  return (
    <>
      <PasswordInput
        label={field.label}
        description={field.help || undefined}
        withAsterisk={field.required}
        placeholder={isStored ? "Stored. Type here to replace it." : field.placeholder}
        error={problems.length > 0}
        autoComplete="new-password"
        value={isStored || typeof value !== "string" ? "" : value}
        onChange={(event) => onChange(event.currentTarget.value || (hasStored ? MASK : undefined))}
      />
      {isStored && !field.required && (
        <Anchor component="button" type="button" size="xs" mr="auto" onClick={remove}>
          Remove the stored one
        </Anchor>
      )}
    </>
  );
}
