import { Text, ThemeIcon, UnstyledButton } from "@mantine/core";
import { useState } from "react";
import { InnerModal } from "../ui/InnerModal";
import { KindIcon } from "../ui/KindIcon";
import { Awaited } from "../ui/States";
import { ConnectionForm } from "./ConnectionForm";
import classes from "./Connections.module.css";
import { type Connection, type Preset, useConnectionKinds } from "./queries";

interface Props {
  /** Null to add one. */
  connection: Connection | null;
  /** The kinds on offer, if not all. */
  kinds?: string[];
  preset?: Preset;
  workspace?: number;
  onSaved?: (connection: Connection) => void;
  onClose: () => void;
}

export function ConnectionDialog({ kinds, ...props }: Props) {
  const { connection, onClose } = props;
  const { data, error, refetch } = useConnectionKinds();
  const [chosen, setChosen] = useState(
    (connection ?? props.preset)?.kind ?? (kinds?.length === 1 ? kinds[0] : undefined),
  );
  const kind = data?.kinds.find(({ name }) => name === chosen);
  const adding = kind ? `Add a connection: ${kind.title}` : "What do you want to connect to?";
  return (
    <InnerModal title={connection ? `Edit “${connection.name}”` : adding} onClose={onClose}>
      {!data && <Awaited error={error} onRetry={refetch} />}
      {data && kind && <ConnectionForm {...props} kind={kind} returnAddress={data.returnAddress} />}
      {data && !kind && (
        <div className={classes.kinds}>
          {data.kinds
            .filter(({ name }) => !kinds || kinds.includes(name))
            .map(({ name, title, icon, summary }) => (
              <UnstyledButton key={name} onClick={() => setChosen(name)}>
                <ThemeIcon variant="light" size={36}>
                  <KindIcon icon={icon} />
                </ThemeIcon>
                <span>
                  <b>{title}</b>
                  <Text component="span" display="block" size="xs" c="dimmed">
                    {summary}
                  </Text>
                </span>
              </UnstyledButton>
            ))}
        </div>
      )}
    </InnerModal>
  );
}
