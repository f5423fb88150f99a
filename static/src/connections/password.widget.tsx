import { PasswordInput } from "@mantine/core";
import { MASK } from "../api/types";
import type { WidgetProps } from "../panel/form/setting";

/** A stored secret comes as a mask. The input then stays empty, and leaving it so sends the mask back. */
export default function PasswordWidget({ field, value, onChange, problems }: WidgetProps) {
  const isStored = value === MASK;
  return (
    <PasswordInput
      label={field.label}
      description={field.help || undefined}
      withAsterisk={field.required}
      placeholder={isStored ? "Stored. Type here to replace it." : field.placeholder}
      error={problems.length > 0}
      autoComplete="new-password"
      value={isStored || typeof value !== "string" ? "" : value}
      onChange={(event) => onChange(event.currentTarget.value || undefined)}
    />
  );
}
