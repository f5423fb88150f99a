import { Alert, Button, Group, Loader, Stack, Text, Title } from "@mantine/core";
import {
  ArrowLeftRight,
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  type LucideIcon,
  PencilLine,
  Send,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "../data/values";
import { About } from "../runs/About";
import { Moment } from "../ui/Moment";
import { Call } from "./Call";
import type { RehearsedRun, Subject, useRehearsal, VerdictKind } from "./queries";
import classes from "./Rehearsal.module.css";

const RUNS_AT_ONCE = 10;

interface Look {
  tone: string;
  Icon: LucideIcon;
}

const LOOKS: Record<VerdictKind, Look> = {
  same: { tone: "good", Icon: CircleCheck },
  changed: { tone: "bad", Icon: ArrowLeftRight },
  reworded: { tone: "warn", Icon: PencilLine },
  unrecorded: { tone: "info", Icon: CircleHelp },
  skipped: { tone: "muted", Icon: CircleDashed },
};

type Open = (subject: Subject) => void;

function Finding(props: {
  look: Look;
  sentence: string;
  runs: RehearsedRun[];
  onOpen: Open;
  children?: ReactNode;
}) {
  const { look, sentence, runs, onOpen, children } = props;
  const [shown, setShown] = useState(RUNS_AT_ONCE);
  return (
    <details className={classes.finding} data-tone={look.tone}>
      <summary>
        <look.Icon size={17} />
        <span>{sentence}</span>
        <ChevronRight size={15} />
      </summary>
      {children}
      {runs.slice(0, shown).map(({ id, createdAt, message, about }) => (
        <button key={id} type="button" className={classes.run} onClick={() => onOpen({ runId: id })}>
          <span>
            {message}
            <About about={about} />
          </span>
          <Moment at={createdAt} inFull />
        </button>
      ))}
      {shown < runs.length && (
        <Button variant="subtle" size="compact-sm" ml={32} mb={8} onClick={() => setShown(shown * 5)}>
          Show more
        </Button>
      )}
    </details>
  );
}

interface Props {
  rehearsal: ReturnType<typeof useRehearsal>;
  onOpen: Open;
}

function Findings({ rehearsal: { data, error, refetch }, onOpen }: Props) {
  if (error)
    return (
      <Alert color="yellow" p="sm">
        {error.message}
        <Button variant="default" size="compact-sm" ml="sm" onClick={() => refetch()}>
          Try again
        </Button>
      </Alert>
    );
  if (!data)
    return (
      <Group gap="xs" role="status" py="xs">
        <Loader size="xs" /> Replaying past runs on the draft…
      </Group>
    );
  const runs = data.groups.flatMap((group) => group.runs);
  if (!runs.length)
    return (
      <Text size="sm" c="dimmed">
        There are no past runs to rehearse with. Test runs, cancelled ones and those whose data is gone do not
        count.
      </Text>
    );
  return (
    <>
      <Text size="sm" c="dimmed">
        The draft was replayed on the last {runs.length === 1 ? "run" : counted(runs.length, "run")}, with the
        answers that were recorded, and compared with the published version. Nothing was sent or written.
      </Text>
      <div className={classes.bar} aria-hidden>
        {data.groups.map(({ kind, sentence, runs }) => (
          <span key={sentence} data-tone={LOOKS[kind].tone} style={{ flexGrow: runs.length }} />
        ))}
      </div>
      <div className={classes.box}>
        {data.groups.map(({ kind, sentence, runs }) => (
          <Finding key={sentence} look={LOOKS[kind]} sentence={sentence} runs={runs} onOpen={onOpen} />
        ))}
      </div>
      {data.calls.length > 0 && (
        <>
          <Text size="sm" c="dimmed" mt={4}>
            Some calls would differ. Their old answers stood in, though a real one may not be the same.
          </Text>
          <div className={classes.box}>
            {data.calls.map(({ sentence, runs, example }, index) => (
              <Finding
                key={index}
                look={{ tone: "warn", Icon: Send }}
                sentence={sentence}
                runs={runs}
                onOpen={onOpen}
              >
                <div className={classes.example}>
                  <Call call={example} />
                </div>
              </Finding>
            ))}
          </div>
        </>
      )}
    </>
  );
}

export function Report({ order, ...props }: Props & { order: 2 | 3 }) {
  return (
    <Stack gap={8} component="section" aria-label="Rehearsal">
      <Title order={order}>Rehearsal</Title>
      <Findings {...props} />
    </Stack>
  );
}
