import { Button, Loader, Stack, Text, ThemeIcon } from "@mantine/core";
import { CircleAlert, Inbox, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  /** What to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ title, icon: Icon = Inbox, children, action }: EmptyProps) {
  return (
    <Stack align="center" gap={6} px="lg" py={40} ta="center">
      <ThemeIcon variant="light" size={44} radius="xl" mb={6}>
        <Icon size={20} />
      </ThemeIcon>
      <Text fw={600} size="sm">
        {title}
      </Text>
      <Text c="dimmed" size="sm" maw={380} mb={6}>
        {children}
      </Text>
      {action}
    </Stack>
  );
}

export function Loading({ what = "" }: { what?: string }) {
  return (
    <Stack align="center" gap="xs" py={56} role="status">
      <Loader size="sm" />
      <Text c="dimmed" size="sm">
        {`Loading ${what}`.trim()}…
      </Text>
    </Stack>
  );
}

/** Stands in for an answer that has not come: it is on its way, or has failed. */
export function Awaited({
  what,
  error,
  onRetry,
}: {
  what?: string;
  error: Error | null;
  onRetry: () => void;
}) {
  return error ? <ErrorState error={error} onRetry={onRetry} /> : <Loading what={what} />;
}

export function ErrorState({ error, onRetry }: { error: Error; onRetry: () => void }) {
  const retry = (
    <Button variant="default" onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <EmptyState title="This could not be shown" icon={CircleAlert} action={retry}>
        {error.message}
      </EmptyState>
    </div>
  );
}
