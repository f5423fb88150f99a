import { List } from "@mantine/core";
import type { Doubt } from "./types";

export function Doubts({ doubts }: { doubts: Doubt[] }) {
  return (
    <List size="sm" spacing={4}>
      {doubts.map(({ step, why }, index) => (
        <List.Item key={index} style={{ whiteSpace: "pre-line" }}>
          <b>{step}</b>: {why}
        </List.Item>
      ))}
    </List>
  );
}
