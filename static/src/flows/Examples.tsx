import { Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { api } from "../api/client";
import { createAndOpen } from "../api/flows";
import { catalogQuery } from "../api/queries";
import type { FlowFile } from "../api/types";
import { KindTile } from "../ui/KindTile";
import { Awaited } from "../ui/States";
import { toastError } from "../ui/toast";
import { useAction } from "../ui/useAction";
import classes from "./Flows.module.css";

const MOST_TILES = 5;

export function Examples({ first }: { first: boolean }) {
  const offered = useQuery({ queryKey: ["examples"], queryFn: () => api.get<FlowFile[]>("examples/") });
  const catalog = useQuery(catalogQuery);
  const [examples, kinds] = [offered.data, catalog.data?.kinds];
  const creating = useAction({ mutationFn: createAndOpen, onError: toastError });
  const failed = offered.error ? offered : catalog;
  if (!examples || !kinds)
    return first && <Awaited what="the examples" error={failed.error} onRetry={failed.refetch} />;
  return (
    <section>
      <Title order={2}>{first ? "Start with an example" : "Examples"}</Title>
      <Text c="dimmed" size="sm" mt={2}>
        Each runs as it is, with nothing to set up. You get your own copy to change.
      </Text>
      <div className={classes.examples}>
        {examples.map((example) => (
          <button
            key={example.name}
            type="button"
            disabled={creating.isPending}
            onClick={() => creating.mutate(example)}
          >
            <span className={classes.sketch}>
              {example.nodes.slice(0, MOST_TILES).map((node) => (
                <KindTile key={node.nodeId} kind={kinds.get(node.type)} size={34} />
              ))}
            </span>
            <strong>{example.name}</strong>
            <span>{example.description}</span>
            <em>
              Try it <ArrowRight size={14} />
            </em>
          </button>
        ))}
      </div>
    </section>
  );
}
