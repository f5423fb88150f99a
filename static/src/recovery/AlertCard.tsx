import { Button, Text } from "@mantine/core";
import { BellOff, CalendarClock, Check, MailWarning, TriangleAlert, X } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { counted } from "../data/values";
import { IconButton } from "../ui/IconButton";
import { Moment } from "../ui/Moment";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { switchWorkspace, useRights } from "../workspace/current";
import { Card } from "./Card";
import classes from "./Recovery.module.css";
import type { Alert } from "./types";

const ICONS = { failing: TriangleAlert, silent: CalendarClock, mailbox: MailWarning, missed: CalendarClock };
const WAYS = { mail: "by mail", chat: "to chat" };

function lookOf({ kind, endedAt, closedBy }: Alert) {
  if (kind === "missed") return { icon: ICONS[kind], tone: "warn" } as const;
  if (!endedAt) return { icon: ICONS[kind], tone: "bad" } as const;
  return closedBy ? ({ icon: BellOff, tone: "muted" } as const) : ({ icon: Check, tone: "good" } as const);
}

export function AlertCard({ alert }: { alert: Alert }) {
  const { canRun } = useRights(alert.workspace);
  const close = useAction({
    mutationFn: () => api.post(`alerts/${alert.id}/close/`),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["alerts"] }),
    onError: toastError,
  });
  const sent = new Set(
    alert.deliveries.filter(({ state }) => state === "sent").map(({ channel }) => WAYS[channel]),
  );
  const actions = (
    <>
      <Button
        size="xs"
        variant="default"
        component={Link}
        href={`/runs/?${alert.runsQuery}`}
        onClick={() => switchWorkspace(alert.workspace)}
      >
        {alert.count > 0 ? `Show ${counted(alert.count, "run")}` : "Show its runs"}
      </Button>
      {canRun && !alert.endedAt && (
        <IconButton label="Close this alert" icon={X} onClick={() => close.mutate()} />
      )}
    </>
  );
  return (
    <Card title={alert.title} {...lookOf(alert)} actions={actions}>
      <Text size="sm" c={alert.endedAt ? "dimmed" : undefined}>
        {alert.endedAt && alert.kind === "failing" && "Last failure: "}
        {alert.message}
      </Text>
      {alert.deliveries.map(
        ({ channel, allClear, state, error }) =>
          error && (
            <Text key={`${channel} ${allClear}`} size="xs" c="var(--bad)">
              {allClear ? "The all-clear" : "This alert"} could not be sent {WAYS[channel]}. {error}
              {state !== "failed" && " Circus keeps trying."}
            </Text>
          ),
      )}
      <div className={classes.facts}>
        <span>
          {alert.kind !== "missed" && "Began "}
          <Moment at={alert.beganAt} />
        </span>
        {alert.count > 1 && !alert.endedAt && (
          <span>
            Last failed <Moment at={alert.lastAt} />
          </span>
        )}
        {alert.endedAt && alert.kind !== "missed" && (
          <span>
            {alert.closedBy ? `Closed by ${alert.closedBy}` : "Ended"} <Moment at={alert.endedAt} />
          </span>
        )}
        {sent.size > 0 && <span>Sent {[...sent].join(" and ")}</span>}
      </div>
    </Card>
  );
}
