import { Anchor, Breadcrumbs, Group, SegmentedControl, Text } from "@mantine/core";
import { Check, ChevronRight, Copy } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { isJsonObject, type Json, stringifyJson } from "../api/json";
import { IconButton } from "../ui/IconButton";
import { useCopy } from "../ui/useCopy";
import classes from "./DataView.module.css";
import { asFileLink } from "./files";
import { Lines } from "./Lines";
import { Table } from "./Table";
import { Tree } from "./Tree";
import { brief, childOf, isNested, type Key, keyInWords } from "./values";

interface Props {
  value: Json;
  label?: string;
  /** The row to mark and scroll to, from 0, in the value or in the only list among its fields. */
  highlightRow?: number;
  /** The most it may grow to. */
  height?: number | string;
  /** One more way to show the value, offered first. */
  firstView?: { name: string; content: ReactNode };
}

/** Any value as a table, a tree or JSON. */
// biome-ignore lint/suspicious/noShadowRestrictedNames: the global of this name, for bytes, is never used here
export function DataView({ value, label = "Data", highlightRow, height = 360, firstView }: Props) {
  const views = [...(firstView ? [firstView.name] : []), "Table", "Tree", "JSON"];
  const [view, setView] = useState(firstView?.name ?? "Table");
  const clipboard = useCopy();
  const json = useMemo(() => (view === "JSON" ? stringifyJson(value, 2) : ""), [view, value]);
  return (
    <div className={classes.view} style={{ maxHeight: height }}>
      <Group justify="space-between" gap="xs" wrap="nowrap">
        <SegmentedControl
          size="xs"
          aria-label={`Show ${label} as`}
          data={views}
          value={view}
          onChange={setView}
        />
        <IconButton
          label={clipboard.copied ? "Copied" : `Copy ${label.toLowerCase()}`}
          icon={clipboard.copied ? Check : Copy}
          onClick={() => clipboard.copy(typeof value === "string" ? value : stringifyJson(value, 2))}
        />
      </Group>
      {view === firstView?.name && firstView.content}
      {asFileLink(value)}
      {view === "Table" && <Tables value={value} label={label} highlightRow={highlightRow} />}
      {view === "Tree" &&
        (hasRows(value) ? <Tree value={value} label={label} /> : <Single value={value} label={label} />)}
      {view === "JSON" && <Lines text={json} label={label} isCode />}
    </div>
  );
}

function hasRows(value: Json): value is Extract<Json, Json[] | Record<string, Json>> {
  return Array.isArray(value) ? value.length > 0 : isNested(value) && Object.keys(value).length > 0;
}

function Single({ value, label }: { value: Json; label: string }) {
  const text = isNested(value) ? (Array.isArray(value) ? "An empty list" : "No fields") : brief(value);
  return <Lines text={text} label={label} />;
}

/** The way to the list worth showing at once: a record's only field, or its only list when a row is marked. */
function firstPath(value: Json, isMarked: boolean): Key[] {
  if (!isJsonObject(value)) return [];
  const names = Object.keys(value);
  const lists = names.filter((name) => Array.isArray(value[name]));
  return lists.length === 1 && (isMarked || names.length === 1) ? lists : [];
}

/** A table whose cells open as tables of their own, with a trail that leads back. */
function Tables({ value, label, highlightRow }: { value: Json; label: string; highlightRow?: number }) {
  const [chosen, choose] = useState<Key[] | null>(null);
  const first = firstPath(value, highlightRow !== undefined);
  const inner = (chosen ?? first).reduce<Json | undefined>(childOf, value);
  const path = inner === undefined ? [] : (chosen ?? first);
  const shown = inner === undefined ? value : inner;
  const trail = ["All", ...path.map(keyInWords)].map((name, depth) => ({ name, keys: path.slice(0, depth) }));
  return (
    <>
      {(path.length > 0 || Array.isArray(shown)) && (
        <Group gap="xs" justify="space-between" wrap="nowrap">
          <Breadcrumbs separator={<ChevronRight size={12} />} separatorMargin={2}>
            {trail.map(({ name, keys }) => (
              <Anchor
                key={keys.length}
                component="button"
                type="button"
                size="xs"
                onClick={() => choose(keys)}
              >
                {name}
              </Anchor>
            ))}
          </Breadcrumbs>
          <Text size="xs" c="dimmed" flex="none">
            {isNested(shown) && brief(shown)}
          </Text>
        </Group>
      )}
      {hasRows(shown) ? (
        <Table
          key={path.join("/")}
          value={shown}
          label={label}
          highlightRow={path.join("/") === first.join("/") ? highlightRow : undefined}
          onOpen={(keys) => choose([...path, ...keys])}
        />
      ) : (
        <Single value={shown} label={label} />
      )}
    </>
  );
}
