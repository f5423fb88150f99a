import { Button, Group, Input, Select } from "@mantine/core";
import { Pencil, Plus } from "lucide-react";
import { useEffect, useId, useRef, useState } from "react";
import { IconButton } from "../ui/IconButton";
import { ConnectionDialog } from "./ConnectionDialog";
import { type Connection, type Preset, useConnections } from "./queries";

interface Props {
  kinds: string[];
  preset?: Preset;
  workspace?: number;
  value: string | null | undefined;
  onChange: (id: string | undefined) => void;
  label: string;
  description?: string;
  required?: boolean;
  hasError?: boolean;
  isReadOnly?: boolean;
}

/** Where this kind is taken, so is a connection to any other service, and the request would go there. */
const FOR_ANY_SERVICE = "api_key";

function isFor(preset: Preset | undefined, { settings }: Connection): boolean {
  const bare = (address: unknown) => String(address).replace(/\/+$/, "");
  return preset !== undefined && bare(preset.settings.address) === bare(settings.address);
}

/**
 * Chooses one of the workspace's connections, or adds one on the spot.
 * If one is needed and just one will do, it is chosen already.
 */
export function ConnectionPicker(props: Props) {
  const { kinds, workspace, value, onChange, label, description, required, hasError } = props;
  const id = useId();
  const { data, error } = useConnections();
  const [edited, setEdited] = useState<Connection | "new" | null>(null);
  const fitting = (data ?? []).filter(
    (each) => kinds.includes(each.kind) && (workspace === undefined || each.workspace === workspace),
  );
  const chosen = fitting.find((each) => each.id === value);
  const likely = kinds.includes(FOR_ANY_SERVICE)
    ? fitting.filter((each) => isFor(props.preset, each))
    : fitting;
  const obvious = required && !value && !props.isReadOnly && likely.length === 1 ? likely[0]?.id : undefined;
  const hasSuggested = useRef(false);
  // Only once, or it could never be undone.
  useEffect(() => {
    if (!obvious || hasSuggested.current) return;
    hasSuggested.current = true;
    onChange(obvious);
  }, [obvious, onChange]);
  const hasChoice = !data || fitting.length > 0 || Boolean(value);
  return (
    <>
      <Input.Wrapper
        id={id}
        label={label}
        description={description}
        required={required}
        error={error?.message}
      >
        <Group gap="xs" wrap="nowrap" mt={description ? 5 : 0}>
          {hasChoice && (
            <Select
              id={id}
              flex={1}
              placeholder={required ? "Choose a connection" : "No connection"}
              error={hasError}
              clearable={!required}
              allowDeselect={false}
              clearButtonProps={{ "aria-label": "Use no connection" }}
              data={[
                ...fitting.map((each) => ({ value: each.id, label: each.name })),
                ...(data && value && !chosen
                  ? [{ value, label: "One that is missing", disabled: true }]
                  : []),
              ]}
              value={(data && value) || null}
              onChange={(next) => onChange(next ?? undefined)}
            />
          )}
          {chosen?.canEdit && (
            <IconButton label={`Edit ${chosen.name}`} icon={Pencil} onClick={() => setEdited(chosen)} />
          )}
          <Button
            variant={!hasChoice && required ? "light" : "default"}
            leftSection={<Plus size={15} />}
            aria-label="Add a connection"
            onClick={() => setEdited("new")}
          >
            {hasChoice ? "Add" : "Add a connection"}
          </Button>
        </Group>
      </Input.Wrapper>
      {edited && (
        <ConnectionDialog
          connection={edited === "new" ? null : edited}
          kinds={kinds}
          preset={props.preset}
          workspace={workspace}
          onSaved={(saved) => onChange(saved.id)}
          onClose={() => setEdited(null)}
        />
      )}
    </>
  );
}
