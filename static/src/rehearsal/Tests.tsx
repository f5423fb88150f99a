import { Button, Stack, Text, Title } from "@mantine/core";
import { CircleCheck, CircleDashed, CircleX, Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { counted } from "../data/values";
import { Confirm } from "../ui/Confirm";
import { IconButton } from "../ui/IconButton";
import { Awaited } from "../ui/States";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import { type CheckedTest, type Rehearsal, refreshTests, type Subject, useTests } from "./queries";
import classes from "./Rehearsal.module.css";

function Accept({ flowId, tests, children }: { flowId: string; tests: CheckedTest[]; children: string }) {
  const accepting = useAction({
    mutationFn: async () => {
      const revision = queryClient.getQueryData<Rehearsal>(["rehearsal", flowId])?.revision;
      await api.post(`flows/${flowId}/tests/accept/`, { ids: tests.map(({ id }) => id), revision });
      await queryClient.invalidateQueries({ queryKey: ["rehearsal", flowId] });
    },
    onError(error) {
      toastError(error);
      void queryClient.invalidateQueries();
    },
  });
  return (
    <Button
      size="compact-sm"
      variant="default"
      flex="none"
      w="fit-content"
      title="From now on, expect what the draft does"
      loading={accepting.isPending}
      onClick={() => accepting.mutate()}
    >
      {children}
    </Button>
  );
}

interface Props {
  flowId: string;
  /** Undefined until they have been checked, which is only done for editors. */
  checked: CheckedTest[] | undefined;
  onOpen: (subject: Subject) => void;
}

function Row({
  flowId,
  id,
  name,
  checked,
  onOpen,
  onRemove,
}: Props & { id: number; name: string; onRemove?: () => void }) {
  const result = checked?.find((each) => each.id === id);
  const [tone, Icon, word] = !result
    ? ["muted", CircleDashed, "Not checked"]
    : result.passes
      ? ["good", CircleCheck, "Passes"]
      : ["bad", CircleX, "Fails"];
  return (
    <li className={classes.test} data-tone={tone}>
      <Icon size={17} role="img" aria-label={word} />
      <button type="button" disabled={!result} onClick={() => onOpen({ testId: id })}>
        <strong>{name}</strong>
        {result?.sentence}
      </button>
      {result && !result.passes && result.canAccept && (
        <Accept flowId={flowId} tests={[result]}>
          Accept
        </Accept>
      )}
      {onRemove && <IconButton label={`Remove the test ${name}`} icon={Trash2} onClick={onRemove} />}
    </li>
  );
}

function AcceptAll({ flowId, checked }: Props) {
  const tests = checked?.filter(({ passes, canAccept }) => !passes && canAccept) ?? [];
  if (tests.length < 2) return null;
  return <Accept flowId={flowId} tests={tests}>{`Accept all ${tests.length}`}</Accept>;
}

/** Only what stands in the way of publishing. */
export function FailingTests(props: Props) {
  const { checked } = props;
  if (!checked?.length) return null;
  const failing = checked.filter(({ passes }) => !passes);
  return (
    <Stack gap={8} component="section" aria-label="Tests">
      <Title order={3}>Tests</Title>
      <Text size="sm" c={failing.length ? undefined : "green"}>
        {failing.length
          ? `${failing.length} of ${counted(checked.length, "test")} ${failing.length === 1 ? "fails" : "fail"}. Where you meant the change, accept it.`
          : checked.length === 1
            ? "The test passes."
            : `All ${checked.length} tests pass.`}
      </Text>
      {failing.length > 0 && (
        <ul className={classes.box}>
          {failing.map(({ id, name }) => (
            <Row key={id} {...props} id={id} name={name} />
          ))}
        </ul>
      )}
      <AcceptAll {...props} />
    </Stack>
  );
}

export function AllTests({ canEdit, ...props }: Props & { canEdit: boolean }) {
  const { flowId } = props;
  const { data: tests, error, refetch } = useTests(flowId);
  const [doomed, setDoomed] = useState<{ id: number; name: string } | null>(null);
  return (
    <Stack gap={8} component="section" aria-label="Tests">
      <Title order={2}>Tests</Title>
      <Text size="sm" c="dimmed">
        A test is a past run that the flow should go on treating the same way. Publish checks them all.
        {canEdit && " To add one, open a run and choose “Keep as a test”."}
        {tests?.length === 0 && " There are none yet."}
      </Text>
      {!tests && <Awaited what="the tests" error={error} onRetry={refetch} />}
      {tests && tests.length > 0 && (
        <ul className={classes.box}>
          {tests.map(({ id, name }) => (
            <Row
              key={id}
              {...props}
              id={id}
              name={name}
              onRemove={canEdit ? () => setDoomed({ id, name }) : undefined}
            />
          ))}
        </ul>
      )}
      <AcceptAll {...props} />
      {doomed && (
        <Confirm
          title={`Remove the test “${doomed.name}”?`}
          verb="Remove test"
          onConfirm={() => api.delete(`flows/${flowId}/tests/${doomed.id}/`).then(() => refreshTests(flowId))}
          onClose={() => setDoomed(null)}
        >
          <Text size="sm">Its copy of the run’s data goes with it. The run itself stays.</Text>
        </Confirm>
      )}
    </Stack>
  );
}
