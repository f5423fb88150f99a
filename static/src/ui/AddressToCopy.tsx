import { TextInput, type TextInputProps } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import { IconButton } from "./IconButton";
import { useCopy } from "./useCopy";

export function AddressToCopy({ url, ...props }: TextInputProps & { url: string }) {
  const { copied, copy } = useCopy();
  return (
    <TextInput
      {...props}
      readOnly
      value={url}
      onFocus={(event) => event.currentTarget.select()}
      rightSection={
        <IconButton
          label={copied ? "Copied" : "Copy the address"}
          icon={copied ? Check : Copy}
          size={28}
          onClick={() => copy(url)}
        />
      }
    />
  );
}
