import { Button, Group, NativeSelect, Pill, Stack, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ListFilter } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import {
  ChoiceFilter,
  FlowFilter,
  SearchFilter,
  useFilter,
  useFollowing,
  useSetFilters,
} from "../ui/Filters";
import { ANY_FAILURE, lookOf, STATUSES, TRIGGERS } from "./statuses";
import { type Filters, RECENT } from "./view";

const BETWEEN = "between";
const STATUS_CHOICES = [
  { value: ANY_FAILURE, label: "Any failure" },
  { value: "open", label: "Not yet ended" },
  ...STATUSES.map((value) => ({ value, label: lookOf(value).label })),
];
const TRIGGER_CHOICES = Object.entries(TRIGGERS).map(([value, label]) => ({ value, label }));
const TEST_CHOICES = [
  { value: "false", label: "Without tests" },
  { value: "true", label: "Only tests" },
];
const TRY_CHOICES = [{ value: "all", label: "Every try" }];
const HANDLED_CHOICES = [
  { value: "false", label: "Failures to handle" },
  { value: "true", label: "Handled failures" },
];

export function useFilterChoices(flowId: string | undefined) {
  return useQuery({
    queryKey: ["run filters", flowId],
    queryFn: () =>
      api.get<{ versions: number[]; endings: { nodeId: string; label: string }[] }>(
        `flows/${encodeURIComponent(flowId ?? "")}/run-filters/`,
      ),
    enabled: Boolean(flowId),
  }).data;
}

export function RunFilters({ filters }: { filters: Filters }) {
  const set = useSetFilters();
  const [last] = useFilter("last");
  const [asksTimes, setAsksTimes] = useState(false);
  const [asksMore, { open }] = useDisclosure();
  const { flow, trigger, version, ending, test, handled, since, until, code, atNode, parent, alert, tries } =
    filters;
  const isBetween = !last && (asksTimes || Boolean(since || until));
  const showsMore = asksMore || Boolean(flow || trigger || version || ending || test || handled || tries);
  const others = [
    ["code", code && (code === "none" ? "Without an error code" : `Code ${code}`)],
    ["atNode", atNode && (atNode === "true" ? "Ended at a node" : "Ended at no node")],
    ["parent", parent && "Called by one run"],
    ["alert", alert && "Counted by one alert"],
  ].filter((other): other is [string, string] => Boolean(other[1]));

  function chooseTime(value: string) {
    setAsksTimes(value === BETWEEN);
    set({ last: value === BETWEEN ? "" : value, since: "", until: "" });
  }

  return (
    <Stack gap="xs" role="search">
      <Group gap="xs">
        <SearchFilter label="Search messages and inputs" />
        <FlowFilter clears={["version", "ending", "code", "atNode", "alert"]} />
        <ChoiceFilter name="status" label="Status" any="Any status" choices={STATUS_CHOICES} />
        <NativeSelect
          flex="1 1 140px"
          aria-label="Time"
          data={[{ value: "", label: "Any time" }, ...RECENT, { value: BETWEEN, label: "Between…" }]}
          value={isBetween ? BETWEEN : last}
          onChange={(event) => chooseTime(event.currentTarget.value)}
        />
        {!showsMore && (
          <Button variant="default" leftSection={<ListFilter size={15} />} onClick={open}>
            More filters
          </Button>
        )}
      </Group>
      {showsMore && (
        <Group gap="xs">
          <OfFlow filters={filters} />
          <ChoiceFilter name="trigger" label="Trigger" any="Any trigger" choices={TRIGGER_CHOICES} />
          <ChoiceFilter name="handled" label="Handled" any="Handled or not" choices={HANDLED_CHOICES} />
          <ChoiceFilter name="test" label="Tests" any="With tests" choices={TEST_CHOICES} />
          {!alert && !parent && (
            <ChoiceFilter name="tries" label="Tries" any="Latest try" choices={TRY_CHOICES} />
          )}
        </Group>
      )}
      {(isBetween || others.length > 0) && (
        <Group gap="xs">
          {isBetween && <Time name="since" label="From" />}
          {isBetween && <Time name="until" label="Until" />}
          {others.map(([name, words]) => (
            <Pill
              key={name}
              size="md"
              withRemoveButton
              removeButtonProps={{
                "aria-label": `Remove filter: ${words}`,
                "aria-hidden": false,
                tabIndex: 0,
              }}
              onRemove={() => set({ [name]: "" })}
            >
              {words}
            </Pill>
          ))}
        </Group>
      )}
    </Stack>
  );
}

function OfFlow({ filters: { flow, ending, version } }: { filters: Filters }) {
  const choices = useFilterChoices(flow);
  if (!flow && !ending && !version) {
    return (
      <NativeSelect
        flex="2 1 290px"
        aria-label="Ending and version"
        data={["Choose a flow for its endings and versions"]}
        disabled
      />
    );
  }
  const endings = choices?.endings.map(({ nodeId, label }) => ({
    value: nodeId,
    label: `At ${label}`,
  }));
  const versions = choices?.versions.map((number) => ({ value: String(number), label: `Version ${number}` }));
  return (
    <>
      <ChoiceFilter
        name="ending"
        label="Ending"
        any="Any ending"
        choices={endings ?? []}
        clears={["code", "atNode"]}
      />
      <ChoiceFilter name="version" label="Version" any="Any version" choices={versions ?? []} />
    </>
  );
}

/** Typed in the reader's own time, and kept in the address as a moment that is the same everywhere. */
function Time({ name, label }: { name: string; label: string }) {
  const [value, setValue] = useFilter(name);
  const moment = new Date(value);
  const local = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16);
  const box = useFollowing(local ?? "");
  return (
    <TextInput
      type="datetime-local"
      aria-label={label}
      leftSection={label}
      leftSectionWidth={52}
      ref={box}
      onChange={({ currentTarget: { value: typed } }) => {
        // A year is typed digit by digit, and means nothing before its fourth.
        if (!typed.startsWith("0")) setValue(new Date(typed).toJSON() ?? "");
      }}
    />
  );
}
