import { Button, Group, Modal, Radio, SimpleGrid, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Conflict } from "../store";
import { settleConflicts } from ".";
import type { Choices } from "./Autosave";

const SIDES = { mine: "Yours", theirs: "Theirs" } as const;

export function ConflictDialog({ conflicts }: { conflicts: Conflict[] }) {
  const [choices, setChoices] = useState<Choices>({});
  return (
    <Modal
      opened
      size="lg"
      title="Someone else changed the same thing"
      withCloseButton={false}
      onClose={() => {}}
    >
      <Stack>
        <Text size="sm" c="dimmed">
          Choose which to keep. All other changes, yours and theirs, are kept.
        </Text>
        {conflicts.map((conflict) => (
          <Radio.Group
            key={conflict.key}
            label={conflict.subject}
            description={
              conflict.path[0] === "edges" && "The other side's nodes stay on the canvas, without this wire."
            }
            value={choices[conflict.key] ?? null}
            onChange={(side) => setChoices({ ...choices, [conflict.key]: side as Choices[string] })}
          >
            <SimpleGrid cols={2} mt={6} spacing="xs">
              {(["mine", "theirs"] as const).map((side) => (
                <Radio.Card key={side} value={side} p="sm" display="grid" style={{ alignContent: "start" }}>
                  <Group gap="xs" mb={6} fw={600} fz="sm">
                    <Radio.Indicator size="xs" />
                    {SIDES[side]}
                  </Group>
                  <Text size="sm" lineClamp={14} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
                    {conflict.inWords[side]}
                  </Text>
                </Radio.Card>
              ))}
            </SimpleGrid>
          </Radio.Group>
        ))}
        <Button
          ml="auto"
          disabled={conflicts.some(({ key }) => !choices[key])}
          onClick={() => settleConflicts(choices)}
        >
          Keep these
        </Button>
      </Stack>
    </Modal>
  );
}
