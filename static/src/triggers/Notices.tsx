import { Anchor, Button } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { CalendarClock, MailWarning, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import type { Page } from "../api/types";
import { IconButton } from "../ui/IconButton";
import { Moment } from "../ui/Moment";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { useSteadyRows } from "../ui/useSteadyRows";
import { useInWorkspace, useRights } from "../workspace/current";
import classes from "./Triggers.module.css";

const REFRESH_MS = 10_000;
const SHOWN_AT_FIRST = 2;

interface Notice {
  id: number;
  flowId: string;
  flowName: string;
  workspace: number;
  kind: "missed_ticks" | "mailbox_trouble" | "skipped_mail";
  message: string;
  runId: string | null;
  at: string;
  dismissed: boolean;
}

interface Props {
  /** Without it, those of every flow. */
  flowId?: string;
  kinds?: Notice["kind"][];
  withDismissed?: boolean;
}

/** What kept runs from starting. Draws nothing while all is well. */
export function Notices({ flowId, kinds, withDismissed = false }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const path = `notices/?flow=${flowId ?? ""}&dismissed=${withDismissed ? "" : "false"}`;
  const { data } = useQuery({
    queryKey: ["notices", path],
    queryFn: () => api.get<Page<Notice>>(path),
    refetchInterval: REFRESH_MS,
  });
  const live = useInWorkspace(data?.results)?.filter(({ kind }) => kinds?.includes(kind) ?? true);
  const { rows: notices = [], steady } = useSteadyRows(live, path);
  if (notices.length === 0) return null;
  const shown = showsAll ? notices : notices.slice(0, SHOWN_AT_FIRST);
  return (
    <section aria-label="Runs that did not start" className={classes.notices} {...steady}>
      {shown.map((notice) => (
        <Line key={notice.id} notice={notice} namesFlow={!flowId} />
      ))}
      {shown.length < notices.length && (
        <Button variant="subtle" color="gray" size="compact-xs" mr="auto" onClick={() => setShowsAll(true)}>
          Show {notices.length - shown.length} more
        </Button>
      )}
    </section>
  );
}

function Line({ notice, namesFlow }: { notice: Notice; namesFlow: boolean }) {
  const queries = useQueryClient();
  const dismiss = useAction({
    mutationFn: () => api.post(`notices/${notice.id}/dismiss/`),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["notices"] }),
    onError: toastError,
  });
  const { canRun } = useRights(notice.workspace);
  const Icon = notice.kind === "missed_ticks" ? CalendarClock : MailWarning;
  const isOngoing = notice.kind === "mailbox_trouble";
  return (
    <div className={classes.notice} data-tone={notice.dismissed ? "muted" : isOngoing ? "bad" : "warn"}>
      <Icon size={16} aria-hidden />
      <p>
        {namesFlow && (
          <>
            <Anchor inherit fw={600} component={Link} href={`/flows/${notice.flowId}/`} underline="always">
              {notice.flowName}
            </Anchor>
            {": "}
          </>
        )}
        {notice.message}{" "}
        {notice.runId ? (
          <Anchor inherit component={Link} href={`/runs/${notice.runId}/`} underline="always">
            See the run
          </Anchor>
        ) : (
          <>
            Noticed <Moment at={notice.at} />.
          </>
        )}
      </p>
      {canRun && !notice.dismissed && !isOngoing && (
        <IconButton label="Dismiss" icon={X} size={22} onClick={() => dismiss.mutate()} />
      )}
    </div>
  );
}
