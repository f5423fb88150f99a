import { Paper, Title, Tooltip } from "@mantine/core";
import { Link } from "wouter";
import { HOUR_MS } from "../runs/view";
import type { Span } from "./counts";
import classes from "./Overview.module.css";

const days = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const hours = new Intl.DateTimeFormat(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });

function nameOf({ since, until }: Span): string {
  const [from, to] = [Date.parse(since), Date.parse(until)];
  return to - from < 12 * HOUR_MS ? hours.formatRange(from, to) : days.formatRange(from, to - 1);
}

function axisName({ since, until }: Span): string {
  const [from, to] = [Date.parse(since), Date.parse(until)];
  return to - from === HOUR_MS ? hours.format(from) : days.format(from);
}

interface Props {
  title: string;
  tone: string;
  total: Span;
  spans: Span[];
  /** Null where there is no run to speak of. */
  measure: (span: Span) => number | null;
  words: (value: number) => string;
  href: (span: Span) => string;
}

/** A figure for the whole period, and a bar for each span. Each opens its runs. */
export function Chart({ title, tone, total, spans, measure, words, href }: Props) {
  const highest = Math.max(0, ...spans.map((span) => measure(span) ?? 0));
  const whole = measure(total);
  const edges = [spans[0], spans.at(-1)].filter((span) => span !== undefined);
  return (
    <Paper component="section" aria-label={title} withBorder radius="lg" p="md" data-tone={tone}>
      <Title order={2} fz="sm" c="dimmed" fw={540}>
        {title}
      </Title>
      {whole === null ? (
        <span className={classes.figure}>None</span>
      ) : (
        <Link href={href(total)} className={classes.figure}>
          {words(whole)}
        </Link>
      )}
      <div className={classes.highest} aria-hidden>
        {highest > 0 && words(highest)}
      </div>
      <div className={classes.bars}>
        {spans.map((span) => {
          const value = measure(span);
          if (value === null) return <span key={span.since} />;
          const label = `${nameOf(span)}: ${words(value)}`;
          return (
            <Tooltip
              key={span.since}
              label={label}
              openDelay={0}
              events={{ hover: true, focus: true, touch: false }}
            >
              <Link href={href(span)} aria-label={label}>
                <i style={{ height: `${(100 * value) / (highest || 1)}%` }} />
              </Link>
            </Tooltip>
          );
        })}
      </div>
      <div className={classes.axis} aria-hidden>
        {edges.map((span) => (
          <span key={span.since}>{axisName(span)}</span>
        ))}
      </div>
    </Paper>
  );
}
