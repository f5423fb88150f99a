import { Button } from "@mantine/core";
import { CheckCheck, Undo2 } from "lucide-react";
import { api } from "../api/client";
import { queryClient } from "../api/queries";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import type { Run } from "./types";

export function HandledButton({ run }: { run: Run }) {
  const path = `runs/${run.id}/handled/`;
  const toggle = useAction({
    mutationFn: () => (run.handled ? api.delete(path) : api.put<null>(path, {})),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["runs", run.id], exact: true }),
    onError: toastError,
  });
  return (
    <Button
      size="xs"
      variant="default"
      leftSection={run.handled ? <Undo2 size={14} /> : <CheckCheck size={14} />}
      loading={toggle.isPending}
      onClick={() => toggle.mutate()}
    >
      {run.handled ? "Mark as not handled" : "Mark as handled"}
    </Button>
  );
}
