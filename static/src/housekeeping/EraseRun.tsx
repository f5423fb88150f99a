import { Badge, Button, Text, Tooltip } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { api } from "../api/client";
import { Confirm } from "../ui/Confirm";
import type { Erasure } from "./types";

/** Erases an ended run's data, or says that it has been erased. */
export function EraseRun({ run }: { run: { id: string; endedAt: string | null } }) {
  const path = `runs/${run.id}/erasure/`;
  const { data } = useQuery({
    queryKey: ["runs", run.id, "erasure"],
    queryFn: () => api.get<Erasure>(path),
    enabled: run.endedAt !== null,
  });
  const [asks, { open, close }] = useDisclosure();
  // Loading the page again also drops the log and the steps that this tab has in memory.
  const erase = () => api.post(path).then(() => location.reload());
  return (
    <>
      {data?.erased && (
        <Tooltip label={data.erased}>
          <Badge color="gray" variant="light" leftSection={<Eraser size={12} />}>
            Data erased
          </Badge>
        </Tooltip>
      )}
      {data?.mayErase && (
        <Button size="xs" variant="default" leftSection={<Eraser size={14} />} onClick={open}>
          {data.erased ? "Erase message" : "Erase data"}
        </Button>
      )}
      {asks && (
        <Confirm title="Erase this run’s data?" verb="Erase for good" onConfirm={erase} onClose={close}>
          <Text size="sm">
            Its input, output, steps, log, message and files are erased, and so are those of its retries and
            sub flows. When it ran and how it ended stay. It can no longer be retried.
          </Text>
          <Text size="sm" c="dimmed">
            Tests kept from it go too, and so do results pinned from it and the data of test runs that used
            them. Backups, comments, and what the flow wrote to memory or tables are not changed. Neither is a
            run that called this one.
          </Text>
        </Confirm>
      )}
    </>
  );
}
