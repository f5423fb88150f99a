import { Alert, Checkbox, Modal, NativeSelect } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { Form } from "../ui/Form";
import { useAction } from "../ui/useAction";
import type { AppliedRetention, Keeping } from "./types";

const USUAL_DAYS = [1, 7, 14, 30, 90, 180, 365, 730, 3650];

interface PeriodProps {
  label: string;
  description: string;
  /** The words for keeping it with no limit of its own. */
  unlimited: string;
  choices: number[];
  days: number | null;
  onChange: (days: number | null) => void;
}

function Period({ unlimited, choices, days, onChange, ...words }: PeriodProps) {
  // The API takes any number of days, and one that was set there stays a choice.
  const all = [...new Set([...choices, ...(days === null ? [] : [days])])].sort((a, b) => b - a);
  const name = (count: number) =>
    count ? `${count.toLocaleString("en")} day${count > 1 ? "s" : ""}` : "Not at all: keep endings only";
  return (
    <NativeSelect
      {...words}
      value={days ?? ""}
      data={[
        { value: "", label: unlimited },
        ...all.map((each) => ({ value: `${each}`, label: name(each) })),
      ]}
      onChange={({ currentTarget: { value } }) => onChange(value ? Number(value) : null)}
    />
  );
}

interface Props {
  path: string;
  applied: AppliedRetention;
  isOfFlow: boolean;
  onClose: () => void;
}

export function RetentionDialog({ path, applied, isOfFlow, onClose }: Props) {
  const [inherits, setInherits] = useState(applied.inherited);
  const [keeping, setKeeping] = useState<Keeping>(applied);
  const { dataDays, runDays, sparesRetryable } = keeping;
  const change = (part: Partial<Keeping>) => setKeeping({ ...keeping, ...part });
  const save = useAction({
    mutationFn: () => (inherits ? api.delete(path) : api.put(path, { dataDays, runDays, sparesRetryable })),
    editing: { shown: applied, read: () => api.get(path) },
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["retention"] }).then(onClose),
  });
  const hasLimit = dataDays !== null || runDays !== null;

  return (
    <Modal opened onClose={onClose} title="How long runs are kept" size={500}>
      <Form action={save} verb="Save" onCancel={onClose}>
        {isOfFlow && (
          <Checkbox
            label="Follow the workspace"
            checked={inherits}
            onChange={(event) => setInherits(event.currentTarget.checked)}
          />
        )}
        {!inherits && (
          <>
            <Period
              label="Keep runs"
              description="When each ran, how it ended, and its message."
              unlimited="For ever"
              choices={USUAL_DAYS}
              days={runDays}
              onChange={(days) => change({ runDays: days })}
            />
            <Period
              label="Keep their data"
              description="The input, the output, each step’s data, the log and files."
              unlimited="As long as the run"
              choices={[0, ...USUAL_DAYS]}
              days={dataDays}
              onChange={(days) => change({ dataDays: days })}
            />
            <Checkbox
              label="Keep a run that failed for now until it has been retried"
              description="Without its data, a run cannot be retried."
              checked={sparesRetryable}
              disabled={!hasLimit}
              onChange={(event) => change({ sparesRetryable: event.currentTarget.checked })}
            />
          </>
        )}
        {(inherits ? !applied.inherited : hasLimit) && (
          <Alert color="yellow" p="sm" icon={<TriangleAlert size={17} />}>
            This applies to earlier runs too, within minutes, and what is removed cannot be brought back. Runs
            that have not ended are never touched.
          </Alert>
        )}
      </Form>
    </Modal>
  );
}
