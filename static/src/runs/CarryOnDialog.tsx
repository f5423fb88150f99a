import { Button, Checkbox, Code, Group, Modal, Radio, SegmentedControl, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../api/client";
import type { Doubt } from "../recovery/types";
import { Form, useObjection } from "../ui/Form";
import { Awaited } from "../ui/States";
import { useAction } from "../ui/useAction";
import type { Run } from "./types";

interface Done {
  key: string;
  step: string;
  times: number;
  changed: boolean;
  askedAgain: boolean;
}

interface Prospect {
  version: number | null;
  doubts: Doubt[];
  choices: Doubt[];
  done: Done[];
  left: string[];
}

interface Prospects {
  again: Prospect | null;
  carryOn: Prospect | null;
  refusal: string | null;
}

interface Props {
  runId: string;
  onStarted: (retry: Run) => void;
  onClose: () => void;
}

type Choice = "accepted" | "leftAsIs";

const keyOf = (doubt: Doubt) => `${doubt.step}\n${doubt.why}`;

/** Says what a failed run has done and what it has left, and lets a person decide what only a person can. */
export function CarryOnDialog({ runId, onStarted, onClose }: Props) {
  const [wantsOwnVersion, setWantsOwnVersion] = useState(false);
  // Someone else may have tried the run, or published the flow, since this was last open.
  const { data, error, refetch } = useQuery({
    queryKey: ["prospects", runId],
    queryFn: () => api.get<Prospects>(`runs/${runId}/prospects/`),
    gcTime: 0,
  });
  const sameVersion = wantsOwnVersion || data?.carryOn?.version === data?.again?.version || !data?.carryOn;
  const prospect = sameVersion ? data?.again : data?.carryOn;
  return (
    <Modal opened onClose={onClose} title="Carry on" size={560} style={{ overflowWrap: "anywhere" }}>
      {!data && <Awaited what="what the run has done" error={error} onRetry={refetch} />}
      <Stack>
        {data?.again && data.carryOn && data.again.version !== data.carryOn.version && (
          <SegmentedControl
            aria-label="Version"
            value={wantsOwnVersion ? "own" : "published"}
            onChange={(value) => setWantsOwnVersion(value === "own")}
            data={[
              { value: "published", label: `Version ${data.carryOn.version}, published now` },
              { value: "own", label: `Version ${data.again.version}, as it ran` },
            ]}
          />
        )}
        {data?.refusal && (
          <Text size="sm" fw={600}>
            {data.refusal}
          </Text>
        )}
        {prospect && (
          <Plan
            key={prospect.version}
            prospect={prospect}
            send={(decided) =>
              api
                .post<Run>(`runs/${runId}/carry-on/`, { ...decided, sameVersion })
                .catch((refusal) => refetch().then(() => Promise.reject(refusal)))
                .then(onStarted)
            }
            onClose={onClose}
          />
        )}
      </Stack>
    </Modal>
  );
}

interface PlanProps {
  prospect: Prospect;
  send: (decided: Record<Choice, Doubt[]> & { askAgain: string[] }) => Promise<void>;
  onClose: () => void;
}

function Plan({ prospect: { version, doubts, choices, done, left }, send, onClose }: PlanProps) {
  const [chosen, setChosen] = useState<Record<string, Choice>>({});
  const [askAgain, setAskAgain] = useState(done.filter((step) => step.askedAgain).map((step) => step.key));
  const [showsAgain, setShowsAgain] = useState(askAgain.length > 0);
  const isOpen = (doubt: Doubt) => choices.some((choice) => keyOf(choice) === keyOf(doubt));
  const decided = (choice: Choice) =>
    doubts.filter((doubt) => (isOpen(doubt) ? chosen[keyOf(doubt)] : "accepted") === choice);
  const action = useAction({
    mutationFn: () => send({ accepted: decided("accepted"), leftAsIs: decided("leftAsIs"), askAgain }),
    onSuccess: onClose,
  });
  const [changes, reads] = [true, false].map((changed) =>
    done.filter((step) => step.changed === changed && !askAgain.includes(step.key)),
  );
  // A step that ran for each item of a list would be sent again for all of them.
  const askable = done.filter((step) => !step.changed || step.times === 1);
  const buttons = (
    <>
      <Button variant="default" ml="auto" onClick={onClose} data-autofocus>
        Not now
      </Button>
      <Button type="submit" color={doubts.length > 0 ? "red" : undefined} loading={action.isPending}>
        {doubts.length > 0 ? "Carry on anyway" : "Carry on"}
      </Button>
    </>
  );
  return (
    <Form action={action} buttons={buttons}>
      <Part title="Done, and not done again">
        {counted(changes) || "Nothing has been sent or changed yet."}
      </Part>
      {reads?.length ? (
        <Part title="Kept, so that the rest is about the same data">{counted(reads)}</Part>
      ) : null}
      <Part title="Left to do">
        {left.join(", ") ||
          `No call or wait. It will end in the same way, unless ${version === null ? "" : "you have mended and published the flow, or "}you have a step asked again.`}
      </Part>
      {doubts.length > 0 && (
        <Part title="For you to decide">
          Check at the other end before you go on.
          {done.some((step) => step.askedAgain) &&
            " The last try stopped because a step that was asked again gave other data. To go on with the first data instead, untick it below."}
        </Part>
      )}
      {doubts.map((doubt, index) => (
        <Question
          key={index}
          doubt={doubt}
          choice={isOpen(doubt) ? (chosen[keyOf(doubt)] ?? null) : undefined}
          onChoose={(choice) => setChosen({ ...chosen, [keyOf(doubt)]: choice })}
        />
      ))}
      {askable.length > 0 && !showsAgain && (
        <Button variant="subtle" size="compact-sm" mr="auto" onClick={() => setShowsAgain(true)}>
          Has a token or a result gone stale?
        </Button>
      )}
      {showsAgain && (
        <Checkbox.Group
          label="Ask again"
          description="For a step whose result is of no use any more, such as a token that has expired."
          value={askAgain}
          onChange={setAskAgain}
        >
          {askable.map(({ key, step, changed }) => (
            <Checkbox
              key={key}
              value={key}
              mt="xs"
              label={changed ? `${step} (sends it a second time)` : step}
            />
          ))}
        </Checkbox.Group>
      )}
    </Form>
  );
}

function counted(steps: Done[] = []): string {
  return steps
    .map(({ step, times }) => (times > 1 ? `${step} (${times.toLocaleString()} times)` : step))
    .join(", ");
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <Text size="sm" fw={600}>
        {title}
      </Text>
      <Text size="sm">{children}</Text>
    </div>
  );
}

interface QuestionProps {
  doubt: Doubt;
  /** Null while it is open, and absent where there is nothing to choose but to go on. */
  choice?: Choice | null;
  onChoose: (choice: Choice) => void;
}

function Question({ doubt: { step, why }, choice, onChoose }: QuestionProps) {
  const [sentence, ...request] = why.split("\n");
  const isUnsure = sentence?.endsWith("may have taken effect.");
  useObjection(choice === null && `Choose what to do about “${step}”.`);
  return (
    <Stack gap={6}>
      <Text size="sm">
        <b>{step}</b>: {sentence}
      </Text>
      {request.length > 0 && (
        <Code block style={{ whiteSpace: "pre-wrap" }}>
          {request.join("\n")}
        </Code>
      )}
      {choice === undefined && isUnsure && <Text size="sm">It will be sent again.</Text>}
      {choice !== undefined && (
        <Radio.Group aria-label={step} value={choice} onChange={(value) => onChoose(value as Choice)}>
          <Group>
            <Radio
              value="leftAsIs"
              label={isUnsure ? "It did take effect: go on without it" : "Leave it as it is"}
            />
            <Radio value="accepted" label={isUnsure ? "It did not: send it again" : "Do it again"} />
          </Group>
        </Radio.Group>
      )}
    </Stack>
  );
}
