import { Anchor, Text } from "@mantine/core";

/** Long lists arrive shortened, so that the panel opens at once. */
export function Cut({ onShowAll }: { onShowAll: () => void }) {
  return (
    <Text size="xs" c="dimmed">
      Long lists are shortened here, and so are their counts; formulas see them whole.{" "}
      <Anchor component="button" type="button" inherit underline="always" onClick={onShowAll}>
        Show everything
      </Anchor>
    </Text>
  );
}
