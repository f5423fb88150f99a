import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { catalogQuery } from "../api/queries";
import type { Kind } from "../api/types";
import classes from "../flows/Flows.module.css";
import { KindTile } from "../ui/KindTile";
import { PageBody } from "../ui/PageBody";
import { Awaited } from "../ui/States";
import { useRights } from "../workspace/current";
import { SetUp } from "./SetUp";
import type { Template } from "./templates";

const MOST_TILES = 5;

/** The steps that say most about a job, in the order in which it takes them. */
function sketch(template: Template, kinds: Map<string, Kind>): Kind[] {
  const all = template.nodeTypes.flatMap((type) => kinds.get(type) ?? []);
  const distinct = all.filter(
    (kind, at) => kind.shape !== "ending" && all.findIndex(({ icon }) => icon === kind.icon) === at,
  );
  const weight = ({ callsOut, shape }: Kind) => Number(callsOut || shape === "start" || shape === "decision");
  const telling = distinct.toSorted((a, b) => weight(b) - weight(a)).slice(0, MOST_TILES);
  return distinct.filter((kind) => telling.includes(kind));
}

export default function GalleryPage() {
  const {
    data: templates,
    error,
    refetch,
  } = useQuery({ queryKey: ["gallery"], queryFn: () => api.get<Template[]>("gallery/") });
  const kinds = useQuery(catalogQuery).data?.kinds ?? new Map();
  const [chosen, setChosen] = useState<Template | null>(null);
  const { canEdit } = useRights();
  return (
    <PageBody
      title="Templates"
      lead="Whole jobs, ready to use. Each asks a few questions, and becomes a flow of your own."
    >
      {!templates && <Awaited what="the templates" error={error} onRetry={refetch} />}
      <div className={classes.examples}>
        {templates?.map((template) => (
          <button key={template.slug} type="button" disabled={!canEdit} onClick={() => setChosen(template)}>
            <span className={classes.sketch} style={{ minHeight: 102 }}>
              {sketch(template, kinds).map((kind) => (
                <KindTile key={kind.type} kind={kind} size={34} />
              ))}
            </span>
            <strong>{template.name}</strong>
            <span>
              {template.category} · {template.description}
            </span>
            {canEdit && (
              <em>
                Use this template <ArrowRight size={14} />
              </em>
            )}
          </button>
        ))}
      </div>
      {chosen && <SetUp template={chosen} onClose={() => setChosen(null)} />}
    </PageBody>
  );
}
