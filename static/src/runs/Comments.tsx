import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { useMe } from "../account/useMe";
import { api } from "../api/client";
import { Confirm } from "../ui/Confirm";
import { Form } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { Moment } from "../ui/Moment";
import { Awaited } from "../ui/States";
import { useAction } from "../ui/useAction";
import { useRights } from "../workspace/current";
import type { Run } from "./types";

const POLL_MS = 15_000;

interface Comment {
  id: number;
  text: string;
  author: string | null;
  createdAt: string;
}

export function useComments(runId: string) {
  return useQuery({
    queryKey: ["comments", runId],
    queryFn: () => api.get<Comment[]>(`runs/${runId}/comments/`),
    refetchInterval: POLL_MS,
  });
}

interface Props {
  run: Run;
  /** Kept by the page, so that a look at the log loses nothing typed. */
  draft: string;
  onDraftChange: (text: string) => void;
}

export function Comments({ run, draft, onDraftChange }: Props) {
  const path = `runs/${run.id}/comments/`;
  const { data, error, refetch } = useComments(run.id);
  const { canRun, canOwn } = useRights(run.workspace);
  const email = useMe().data?.email;
  const [doomed, setDoomed] = useState<Comment | null>(null);
  const add = useAction({
    mutationFn: () => api.post(path, { text: draft }),
    onSuccess() {
      onDraftChange("");
      return refetch();
    },
  });
  if (!data) return <Awaited what="comments" error={error} onRetry={refetch} />;
  const send = (
    <Button type="submit" size="xs" disabled={!draft.trim()} loading={add.isPending}>
      Add comment
    </Button>
  );
  return (
    <Stack p="md" gap="sm" maw={720}>
      {data.length === 0 && (
        <Text size="sm" c="dimmed">
          No comments yet.
        </Text>
      )}
      {data.map((comment) => (
        <Group key={comment.id} component="article" wrap="nowrap" align="flex-start" justify="space-between">
          <div style={{ overflowWrap: "anywhere" }}>
            <Text size="xs" c="dimmed">
              <b>{comment.author ?? "A former colleague"}</b> · <Moment at={comment.createdAt} />
            </Text>
            <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
              {comment.text}
            </Text>
          </div>
          {(canOwn || (canRun && comment.author === email)) && (
            <IconButton label="Delete comment" icon={Trash2} onClick={() => setDoomed(comment)} />
          )}
        </Group>
      ))}
      {canRun && (
        <Form action={add} buttons={send}>
          <Textarea
            aria-label="Your comment"
            placeholder="What you found, or what you did about it"
            autosize
            minRows={2}
            value={draft}
            onChange={(event) => onDraftChange(event.currentTarget.value)}
          />
        </Form>
      )}
      {doomed && (
        <Confirm
          title="Delete this comment?"
          verb="Delete"
          onConfirm={() => api.delete(`${path}${doomed.id}/`).then(() => refetch())}
          onClose={() => setDoomed(null)}
        >
          <Text size="sm" lineClamp={4}>
            {doomed.text}
          </Text>
        </Confirm>
      )}
    </Stack>
  );
}
