import { Alert, Button } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { type JsonObject, stringifyJson } from "../api/json";
import { MASK } from "../api/types";
import { useAction } from "../ui/useAction";
import { ConnectionDialog } from "./ConnectionDialog";
import type { Preset } from "./queries";

interface Props {
  workspace: number;
  /** The step's settings. */
  config: JsonObject;
  onMoved: (connectionId: string, configWithoutKey: JsonObject) => void;
}

interface Offer {
  preset: Preset | null;
  config: JsonObject;
}

const PAUSE_MS = 300;

/** Offers to move a key that was typed or pasted into a step to a new connection. */
export function ConnectionOffer({ workspace, config, onMoved }: Props) {
  const ask = () => api.post<Offer>("connections/offer/", { workspace, config });
  const [settled] = useDebouncedValue(stringifyJson(config), PAUSE_MS);
  const mayHoldKey = !config.connection && settled.includes(MASK);
  const { data } = useQuery({
    queryKey: ["connection-offer", workspace, settled],
    queryFn: ask,
    enabled: mayHoldKey,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const [taken, setTaken] = useState<(Offer & { preset: Preset }) | null>(null);
  // It is asked again, since the step may have been edited since the offer was shown.
  const take = useAction({
    mutationFn: ask,
    onSuccess: (offer) =>
      setTaken(offer.preset && { ...offer, preset: { ...offer.preset, fromStep: config } }),
  });
  return (
    <>
      {mayHoldKey && data?.preset && (
        <Alert p="xs" icon={<KeyRound size={17} />} role="status">
          This step holds a key. In a connection, other steps can use it, and you replace it in one place.
          <Button size="xs" variant="default" display="block" mt="xs" onClick={() => take.mutate()}>
            Move it to a connection
          </Button>
          {take.error?.message}
        </Alert>
      )}
      {taken && (
        <ConnectionDialog
          connection={null}
          preset={taken.preset}
          workspace={workspace}
          onSaved={(saved) => onMoved(saved.id, taken.config)}
          onClose={() => setTaken(null)}
        />
      )}
    </>
  );
}
