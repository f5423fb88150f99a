import { Alert, Button, Group, Textarea } from "@mantine/core";
import { Check, X } from "lucide-react";
import { useState } from "react";
import { ApiError, api } from "../api/client";
import type { Json } from "../api/json";
import { queryClient } from "../api/queries";
import { ValueInput } from "../data/ValueInput";
import { useAction } from "../ui/useAction";
import classes from "./Inbox.module.css";
import type { Decision, Request } from "./requests";

export function AnswerForm({
  request,
  onAnswered,
}: {
  request: Request;
  onAnswered: (answered: Request) => void;
}) {
  const [comment, setComment] = useState("");
  const [fields, setFields] = useState<Record<string, Json | undefined>>(() =>
    Object.fromEntries(request.asks.map(({ name, value }) => [name, value])),
  );
  const answering = useAction({
    mutationFn: (decision: Decision) =>
      api.post<Request>(`approvals/${request.id}/answer/`, { decision, comment, fields }),
    onSuccess: onAnswered,
    onSettled: () => void queryClient.invalidateQueries({ queryKey: ["approvals"] }),
  });
  const button = (decision: Decision) => ({
    size: "md",
    disabled: answering.isPending,
    loading: answering.isPending && answering.variables === decision,
    onClick: () => answering.mutate(decision),
  });
  const isTooLate = answering.error instanceof ApiError && answering.error.status === 409;
  const closed = answering.isPending
    ? null
    : (request.closed ?? (isTooLate ? answering.error?.message : null));
  return (
    <>
      {request.asks.map(({ name, label, help, type, choices, required }) => (
        <ValueInput
          key={name}
          {...{ label, type, choices, required }}
          description={help || undefined}
          value={fields[name]}
          onChange={(value) => setFields({ ...fields, [name]: value })}
        />
      ))}
      <Textarea
        label="Comment (optional)"
        rows={2}
        resize="vertical"
        value={comment}
        onChange={(event) => setComment(event.currentTarget.value)}
      />
      {answering.error && !isTooLate && (
        <Alert color="red" p="sm">
          {answering.error.message}
        </Alert>
      )}
      {closed ? (
        <p className={classes.closed} role="status">
          {closed}
        </p>
      ) : (
        <Group grow gap="sm" maw={360}>
          <Button {...button("approved")} leftSection={<Check size={17} />}>
            Approve
          </Button>
          <Button {...button("rejected")} variant="light" color="red" leftSection={<X size={17} />}>
            Reject
          </Button>
        </Group>
      )}
    </>
  );
}
