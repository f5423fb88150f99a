import { Button, Group, Text } from "@mantine/core";
import { ListPlus } from "lucide-react";
import { declarationsFor } from "../data/fieldsLike";
import { childOf } from "../data/values";
import { useEditor } from "../editor/store";
import type { WidgetProps } from "../panel/form/setting";

/** Declares the pinned sample's fields as optional input, since a sample cannot show that one may be left out. */
export function AdoptFields({ settings, onSettings }: WidgetProps) {
  const sample = useEditor(({ file }) => file.nodes.find(({ type }) => type === "START")?.pin?.payload);
  const canEdit = useEditor((state) => state.canEdit);
  const fields = declarationsFor(sample);
  if (!canEdit || fields.length === 0 || childOf(settings.fields, 0)) return null;
  return (
    <Group gap="xs">
      <Button
        variant="light"
        size="xs"
        leftSection={<ListPlus size={14} />}
        onClick={() => onSettings({ ...settings, fields })}
      >
        Add the sample's fields as input
      </Button>
      <Text size="xs" c="dimmed" flex={1} miw={180}>
        Then a field that a call leaves out is empty. Otherwise the step that uses it fails.
      </Text>
    </Group>
  );
}
