import { Anchor, Button, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { Confirm } from "../ui/Confirm";
import { Moment } from "../ui/Moment";
import { Awaited } from "../ui/States";
import { Line } from "./Line";
import { NewToken } from "./NewToken";
import { Section } from "./Section";

interface Token {
  id: number;
  name: string;
  endsWith: string;
  expiresAt: string | null;
  lastUsedAt: string | null;
}

export function Tokens() {
  const {
    data: tokens,
    error,
    refetch,
  } = useQuery({ queryKey: ["tokens"], queryFn: () => api.get<Token[]>("tokens/") });
  const [isMaking, making] = useDisclosure();
  const [doomed, setDoomed] = useState<Token | null>(null);
  const lead = (
    <>
      A token lets a program act as you.{" "}
      <Anchor href="/api/" inherit underline="always">
        Browse the API
      </Anchor>{" "}
      to see what it can do.
    </>
  );
  return (
    <Section title="API tokens" lead={lead}>
      <Stack align="flex-start">
        {!tokens && <Awaited what="tokens" error={error} onRetry={refetch} />}
        {tokens?.length === 0 && (
          <Text size="sm" c="dimmed">
            You have no tokens. Make one when a program needs to start your flows or read their runs.
          </Text>
        )}
        {tokens?.map((token) => (
          <Row key={token.id} token={token} onRevoke={() => setDoomed(token)} />
        ))}
        <Button variant="default" leftSection={<Plus size={15} />} onClick={making.open}>
          New token
        </Button>
      </Stack>
      {isMaking && <NewToken onMade={refetch} onClose={making.close} />}
      {doomed && (
        <Confirm
          title={`Revoke “${doomed.name}”?`}
          verb="Revoke"
          onConfirm={() => api.delete(`tokens/${doomed.id}/`).then(() => refetch())}
          onClose={() => setDoomed(null)}
        >
          <Text size="sm">Programs that use this token stop working at once.</Text>
        </Confirm>
      )}
    </Section>
  );
}

function Row({
  token: { name, endsWith, lastUsedAt, expiresAt },
  onRevoke,
}: {
  token: Token;
  onRevoke: () => void;
}) {
  const expiry = expiresAt && Date.parse(expiresAt) < Date.now() ? "expired" : "expires";
  const note = (
    <>
      Ends in {endsWith} ·{" "}
      {lastUsedAt ? (
        <>
          used <Moment at={lastUsedAt} />
        </>
      ) : (
        "never used"
      )}{" "}
      ·{" "}
      {expiresAt ? (
        <>
          {expiry} <Moment at={expiresAt} />
        </>
      ) : (
        "never expires"
      )}
    </>
  );
  return (
    <Line name={name} note={note}>
      <Button size="xs" variant="light" color="red" aria-label={`Revoke ${name}`} onClick={onRevoke}>
        Revoke
      </Button>
    </Line>
  );
}
