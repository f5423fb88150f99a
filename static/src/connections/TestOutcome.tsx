import { Alert } from "@mantine/core";
import { CircleAlert, CircleCheck, CircleHelp } from "lucide-react";
import type { useTest } from "./queries";

export function TestOutcome({ test }: { test: ReturnType<typeof useTest> }) {
  const outcome = test.error ? { works: false, message: test.error.message } : test.data;
  if (!outcome) return null;
  const [color, Icon] =
    outcome.works === null
      ? ["yellow", CircleHelp]
      : outcome.works
        ? ["green", CircleCheck]
        : ["red", CircleAlert];
  return (
    <Alert color={color} p="sm" icon={<Icon size={17} />} style={{ overflowWrap: "anywhere" }}>
      {outcome.message}
    </Alert>
  );
}
