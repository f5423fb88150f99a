import { Alert, Button, Group, Stack } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { createContext, type FormEvent, type ReactNode, use, useId, useLayoutEffect, useState } from "react";
import { StaleError } from "./useAction";

type Objections = Record<string, string | undefined>;

const SetObjections = createContext<((change: (old: Objections) => Objections) => void) | null>(null);

/** Keeps the form around an input from being sent, for as long as the input gives a reason. */
export function useObjection(reason: string | false | null | undefined): void {
  const [id, setObjections] = [useId(), use(SetObjections)];
  useLayoutEffect(() => {
    if (!reason) return;
    setObjections?.((old) => ({ ...old, [id]: reason }));
    return () => setObjections?.((old) => ({ ...old, [id]: undefined }));
  }, [id, reason, setObjections]);
}

interface Props {
  /** What submitting does, from `useAction`. */
  action: { error: Error | null; mutate: () => void; isPending?: boolean };
  children: ReactNode;
  /** The words on the button that submits. Without them, `buttons` must have one. */
  verb?: string;
  onCancel?: () => void;
  buttons?: ReactNode;
}

/** A form that is not sent while an input objects. It shows a refusal above its buttons, and keeps what was typed. */
export function Form({ action, children, verb, onCancel, buttons }: Props) {
  const [objections, setObjections] = useState<Objections>({});
  const [wasHeldBack, setHeldBack] = useState(false);
  const objection = Object.values(objections).find(Boolean);
  if (wasHeldBack && !objection) setHeldBack(false);
  const refusal = wasHeldBack ? objection : action.error?.message;

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!objection) return action.mutate();
    setHeldBack(true);
    event.currentTarget.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }

  return (
    <Stack component="form" onSubmit={submit}>
      <SetObjections value={setObjections}>{children}</SetObjections>
      {refusal && (
        <Alert color="red" p="sm" icon={<CircleAlert size={17} />}>
          {refusal}
          {action.error instanceof StaleError && !objection && (
            <Button size="xs" variant="default" display="block" mt="xs" onClick={action.error.saveAnyway}>
              Replace it with mine
            </Button>
          )}
        </Alert>
      )}
      <Group>
        {buttons}
        {verb && (
          <Group ml="auto">
            {onCancel && (
              <Button variant="default" onClick={onCancel}>
                Cancel
              </Button>
            )}
            <Button type="submit" loading={action.isPending}>
              {verb}
            </Button>
          </Group>
        )}
      </Group>
    </Stack>
  );
}
