import { Mark, Text } from "@mantine/core";
import { Fragment } from "react";
import type { Excerpt } from "./types";

/** One line that tells a run from others that ended alike. What a search found comes first, and is marked. */
export function About({ about = [], matches = [] }: { about?: Excerpt[]; matches?: Excerpt[] }) {
  const others = about.filter(({ name }) => !matches.some((match) => match.name === name));
  if (matches.length + others.length === 0) return null;
  return (
    <Text span display="block" size="xs" c="dimmed" truncate>
      {[...[...matches, ...others].entries()].map(([at, { name, text }]) => (
        <Fragment key={at}>
          {at > 0 && " · "}
          {name && `${name}: `}
          {at < matches.length ? <Mark>{text}</Mark> : text}
        </Fragment>
      ))}
    </Text>
  );
}
