import { Anchor, Badge, Group, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Fragment, useState } from "react";
import { Link } from "wouter";
import { ApiError, api } from "../api/client";
import { brief } from "../data/values";
import { FileLink } from "../files/FileLink";
import { Moment } from "../ui/Moment";
import { AnswerForm } from "./AnswerForm";
import classes from "./Inbox.module.css";
import type { Request } from "./requests";

function answerInDetail({ answer, asks }: Request): Request["details"] {
  const given = [
    ...asks.map(({ name, label }) => [label, answer?.fields[name]] as const),
    ["Comment", answer?.comment] as const,
  ];
  return given.flatMap(([label, value]) =>
    (value ?? "") === "" ? [] : [{ label, text: brief(value ?? null) }],
  );
}

const POLL_MS = 3000;
const GONE = "This is no longer put to you, or its run was deleted.";

/** Asks what became of a request once it has left the list. It may only have moved to a later page. */
function useLatest(first: Request, listed: Request | undefined): Request {
  const { data, error } = useQuery({
    queryKey: ["approvals", first.id],
    queryFn: () => api.get<Request>(`approvals/${first.id}/`),
    enabled: !listed,
    refetchInterval: ({ state }) => !state.data?.closed && POLL_MS,
  });
  if (listed) return listed;
  return error instanceof ApiError && error.status === 404 ? { ...first, closed: GONE } : (data ?? first);
}

interface Props {
  first: Request;
  /** As the list has it now. */
  listed: Request | undefined;
}

export function RequestCard({ first, listed }: Props) {
  const latest = useLatest(first, listed);
  const [own, setOwn] = useState<Request | null>(null);
  // What someone else did leaves the card as tall as it was, with what was typed in it.
  const request = own ?? (latest.closed ? first : latest);
  const { answer } = request;
  const details = [...request.details, ...answerInDetail(request)];
  return (
    <li className={classes.card}>
      <div>
        <Group gap={8} mb={4}>
          <Text c="dimmed" size="xs">
            <Anchor component={Link} href={`/runs/${request.runId}/`} inherit underline="always">
              {request.flowName}
            </Anchor>{" "}
            asked <Moment at={request.askedAt} />
            {!answer && (
              <>
                {" · time runs out "}
                <Moment at={request.dueAt} />
              </>
            )}
          </Text>
          {request.test && <Badge color="gray">Test run</Badge>}
          {request.remindedAt && !answer && <Badge color="yellow">Reminder</Badge>}
        </Group>
        <Title order={2}>{request.question}</Title>
      </div>
      {details.length > 0 && (
        <dl className={classes.details}>
          {[...details.entries()].map(([at, { label, text, file, isPicture }]) => (
            <Fragment key={at}>
              <dt>{label}</dt>
              <dd>
                {isPicture && <img src={`/api/v1/files/${file?.$file}/`} alt="" loading="lazy" />}
                {file ? <FileLink file={file} /> : text}
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
      {answer ? (
        <Group gap={8} role="status">
          <Badge size="lg" color={answer.decision === "approved" ? "green" : "red"}>
            {answer.decision === "approved" ? "Approved" : "Rejected"}
          </Badge>
          <Text size="sm" c="dimmed">
            by {answer.name}, <Moment at={answer.at} inFull />
          </Text>
        </Group>
      ) : (
        <AnswerForm request={latest} onAnswered={setOwn} />
      )}
    </li>
  );
}
