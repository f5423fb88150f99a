import { Text, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { memo, useState } from "react";
import type { Brief } from "../../api/operations";
import { useCatalog } from "../../api/queries";
import { useNextSpot } from "../board/useSpots";
import { useWhenSure } from "../dialogs/useWhenSure";
import { Entry } from "./Entry";
import { addByType, useOperations } from "./operations";
import classes from "./Palette.module.css";
import { Services } from "./Services";
import { ADVICE, isPlainlyOwn, prefersOwn, searchKinds, withOperations } from "./searchKinds";

export const Palette = memo(() => {
  const { nodes } = useCatalog();
  const [query, setQuery] = useState("");
  const nextSpot = useNextSpot();
  const { found, isSettled } = useOperations(query);
  const hasOwn = prefersOwn(nodes, found, query);
  const groups = withOperations<Brief>(searchKinds(nodes, query), found, hasOwn);
  const addBest = useWhenSure(isPlainlyOwn(nodes, query) || isSettled, () => {
    const best = query.trim() && groups[0]?.[1][0];
    if (!best) return;
    addByType(best.type, nextSpot());
    setQuery("");
  });
  return (
    <aside className={classes.palette} aria-label="Nodes to add">
      <TextInput
        type="search"
        m={10}
        mb={4}
        aria-label="Search nodes"
        placeholder="Search nodes"
        leftSection={<Search size={15} />}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={({ key }) => key === "Enter" && addBest()}
      />
      <div className={classes.groups}>
        {groups.map(([heading, kinds]) => (
          <section key={heading}>
            <h2>{heading}</h2>
            {kinds.map((kind) => (
              <Entry key={kind.type} kind={kind} withGroup />
            ))}
          </section>
        ))}
        {!query.trim() && <Services />}
        {!groups.length && isSettled && (
          <Text size="sm" c="dimmed" p="xs">
            No node matches. {ADVICE}
          </Text>
        )}
      </div>
    </aside>
  );
});
