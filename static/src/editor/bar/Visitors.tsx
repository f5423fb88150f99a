import { Avatar, Tooltip } from "@mantine/core";
import { listed } from "../../data/values";
import { useVisitors } from "../saving/presence";

const MOST_SHOWN = 4;

export function Visitors() {
  const names = [...new Set(useVisitors().map(({ name }) => name))].sort();
  if (!names.length) return null;
  const words = `Also here: ${listed(names)}`;
  return (
    <Tooltip label={words}>
      <Avatar.Group role="img" aria-label={words} tabIndex={0} spacing={8} mr={4}>
        {names.slice(0, MOST_SHOWN).map((name) => (
          <Avatar key={name} name={name} size={30} color="plum" />
        ))}
      </Avatar.Group>
    </Tooltip>
  );
}
