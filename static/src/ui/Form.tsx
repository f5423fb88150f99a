import { Alert, Button, Group, Stack } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  /** What submitting does. */
  action: { error: Error | null; mutate: () => void; isPending?: boolean };
  children: ReactNode;
  /** The words on the button that submits. Without them, `buttons` must have one. */
  verb?: string;
  onCancel?: () => void;
  buttons?: ReactNode;
}

/** A form that shows the server's refusal above its buttons, so that nothing typed is lost. */
export function Form({ action, children, verb, onCancel, buttons }: Props) {
  return (
    <Stack
      component="form"
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate();
      }}
    >
      {children}
      {action.error && (
        <Alert color="red" p="sm" icon={<CircleAlert size={17} />}>
          {action.error.message}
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
