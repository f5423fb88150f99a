import { Button, Group, Stack, Textarea } from "@mantine/core";
import { useCopy } from "../ui/useCopy";

interface Props {
  label: string;
  description: string;
  secret: string;
  onClose: () => void;
}

/** A secret that the server will not give again. */
export function ShownOnce({ label, description, secret, onClose }: Props) {
  const clipboard = useCopy();
  return (
    <Stack>
      <Textarea
        label={label}
        description={description}
        readOnly
        autosize
        autoFocus
        value={secret}
        onFocus={(event) => event.currentTarget.select()}
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", wordBreak: "break-all" } }}
      />
      <Group justify="flex-end">
        <Button variant="default" onClick={() => clipboard.copy(secret)}>
          {clipboard.copied ? "Copied" : "Copy"}
        </Button>
        <Button onClick={onClose}>Done</Button>
      </Group>
    </Stack>
  );
}
