import { navigate } from "wouter/use-browser-location";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import type { Run, RunRequest } from "../runs/types";
import { toast, toastError } from "../ui/toast";
import { flush } from "./saving";
import { showDialog, showTab, useEditor } from "./store";

/** Saves, and says whether the draft is free of errors. If it is not, they are shown. */
export async function isReadyTo(purpose: string): Promise<boolean> {
  await flush();
  const errors = useEditor.getState().problems.filter((problem) => problem.severity === "error").length;
  if (!errors) return true;
  showTab("problems");
  toast(`Fix ${errors === 1 ? "one problem" : `${errors} problems`} before you ${purpose} this flow.`);
  return false;
}

export function runDraft(): void {
  if (!useEditor.getState().canEdit) return;
  isReadyTo("run").then((ready) => ready && showDialog("run"), toastError);
}

/** The address names the run on the canvas, so a reload in mid-run goes on showing it. */
export function showRun(runId: string | null): void {
  navigate(location.pathname + (runId ? `?run=${runId}` : ""), { replace: true });
  if (runId) showTab("run");
}

export async function startTestRun(request: RunRequest): Promise<void> {
  const run = await api.post<Run>(`flows/${useEditor.getState().flowId}/test/`, request);
  queryClient.invalidateQueries({ queryKey: ["runs"] });
  useEditor.setState({ selection: [] });
  showRun(run.id);
}
