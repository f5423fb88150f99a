import { Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import { isJsonObject, type Json, type JsonObject } from "../api/json";
import { ownTimeZone } from "../data/timeZone";
import { useEditor } from "../editor/store";
import { Group } from "../panel/form/Nested";
import type { WidgetProps } from "../panel/form/setting";
import { Notices } from "./Notices";
import { useWays } from "./queries";
import classes from "./Triggers.module.css";
import { onItsClock } from "./times";

const TYPING_PAUSE_MS = 200;
const REFRESH_MS = 30_000;

export default function Schedule(props: WidgetProps) {
  const { value, onChange } = props;
  const flowId = useEditor((state) => state.flowId);
  const flowTimeZone = useEditor(({ file }) => file.settings?.timeZone) || "";
  const isPublished = Boolean(useWays()?.schedule);

  /** Someone who switches it on and says 08:00 means their own 08:00, not UTC's. */
  function change(next: Json | undefined) {
    const needsZone = value === undefined && isJsonObject(next) && !flowTimeZone;
    onChange(needsZone ? { ...next, timeZone: ownTimeZone() } : next);
  }

  return (
    <Group {...props} onChange={change}>
      {isJsonObject(value) && <NextTimes schedule={value} flowTimeZone={flowTimeZone} />}
      {!isPublished && (
        <Text size="xs" c="dimmed">
          The schedule begins when you publish the flow.
        </Text>
      )}
      <Notices flowId={flowId} kinds={["missed_ticks"]} withDismissed />
    </Group>
  );
}

/** What is wrong with a schedule shows below it, like any other problem. */
function NextTimes({ schedule: typed, flowTimeZone }: { schedule: JsonObject; flowTimeZone: Json }) {
  const [schedule] = useDebouncedValue(typed, TYPING_PAUSE_MS);
  const { data } = useQuery({
    queryKey: ["schedule-times", schedule, flowTimeZone],
    queryFn: () =>
      api.post<{ timeZone: string; times: string[] }>("schedule-times/", { schedule, flowTimeZone }),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  if (!data) return null;
  return (
    <div className={classes.box}>
      <Text size="xs" c="dimmed">
        The next five times, in {data.timeZone}
      </Text>
      <ol aria-label="The next five times" className={classes.times}>
        {data.times.map((time) => (
          <li key={time}>
            <time dateTime={time}>{onItsClock(time)}</time>
          </li>
        ))}
      </ol>
    </div>
  );
}
