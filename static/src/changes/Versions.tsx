import { Badge, Button, Group, NativeSelect, Stack, Title } from "@mantine/core";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import { Moment } from "../ui/Moment";
import { Awaited } from "../ui/States";
import { usePages } from "../ui/usePages";
import { useRights } from "../workspace/current";
import classes from "./Changes.module.css";
import { Differences } from "./Differences";
import { DRAFT, nameOf, titleOf, useComparison, type Version } from "./queries";
import { RestoreDialog } from "./RestoreDialog";
import type { Standing } from "./standing";

function Chosen({ flow, chosen, keys }: { flow: Standing; chosen: string; keys: string[] }) {
  const [search, setSearch] = useSearchParams();
  const { data: comparison, error, refetch } = useComparison(flow.id, chosen, search.get("against"));
  const { canEdit } = useRights(flow.workspace);
  const [restoring, setRestoring] = useState<{ versionKey: string; isRollback?: boolean }>();
  const rollBackTo = comparison?.rollBackTo;
  const others = [...new Set([...keys, comparison?.before ?? DRAFT])];
  return (
    <Stack gap="sm" component="section" aria-label={titleOf(chosen)}>
      <Group gap="xs" mih={36}>
        <Title order={2} mr="auto">
          {titleOf(chosen)}
        </Title>
        {comparison && keys.length > 1 && (
          <NativeSelect
            aria-label="Compare with"
            data={others.map((key) => ({
              value: key,
              label: key === chosen ? "On its own" : `Compared with ${nameOf(key)}`,
            }))}
            value={comparison.before}
            onChange={(event) => setSearch({ version: chosen, against: event.currentTarget.value })}
          />
        )}
        {canEdit && chosen !== DRAFT && (
          <Button
            variant={rollBackTo ? "default" : "filled"}
            onClick={() => setRestoring({ versionKey: chosen })}
          >
            Restore
          </Button>
        )}
        {canEdit && rollBackTo && (
          <Button
            leftSection={<Undo2 size={15} />}
            onClick={() => setRestoring({ versionKey: rollBackTo, isRollback: true })}
          >
            Roll back to {nameOf(rollBackTo)}
          </Button>
        )}
      </Group>
      {comparison ? (
        <Differences key={`${comparison.before} ${comparison.after}`} comparison={comparison} />
      ) : (
        <Awaited what="the changes" error={error} onRetry={refetch} />
      )}
      {restoring && <RestoreDialog flow={flow} {...restoring} onClose={() => setRestoring(undefined)} />}
    </Stack>
  );
}

export function Versions({ flow }: { flow: Standing }) {
  const { rows, notice, more } = usePages<Version>("versions", `flows/${flow.id}/versions/`);
  const [search] = useSearchParams();
  const chosen = search.get("version") ?? String(flow.version ?? DRAFT);
  const linkTo = (key: string) => ({
    href: `/flows/${flow.id}/versions/?version=${key}`,
    "aria-current": key === chosen || undefined,
  });
  return (
    <div className={classes.layout}>
      <nav className={classes.versions} aria-label="Versions">
        <Link {...linkTo(DRAFT)}>
          <strong>Draft</strong>
          <small>What is in the editor now</small>
        </Link>
        {rows?.map(({ key, number, note, author, createdAt }) => (
          <Link key={key} {...linkTo(key)}>
            <strong>
              {titleOf(key)}
              {number !== null && number === flow.version && <Badge color="green">Published</Badge>}
            </strong>
            {note}
            <small>
              {author && `${author}, `}
              <Moment at={createdAt} />
            </small>
          </Link>
        ))}
        {notice}
        {more}
      </nav>
      <Chosen flow={flow} chosen={chosen} keys={[DRAFT, ...(rows ?? []).map(({ key }) => key)]} />
    </div>
  );
}
