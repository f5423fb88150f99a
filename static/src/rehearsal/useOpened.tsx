import { lazy, useState } from "react";
import { Boundary } from "../ui/Boundary";
import type { Subject } from "./queries";

const DetailDialog = lazy(() => import("./DetailDialog"));

/** The run or test of a rehearsal that is being looked at. */
export function useOpened(flowId: string) {
  const [subject, open] = useState<Subject | null>(null);
  const dialog = subject && (
    <Boundary closeDialog={() => open(null)}>
      <DetailDialog flowId={flowId} subject={subject} onClose={() => open(null)} />
    </Boundary>
  );
  return { open, dialog };
}
