import { SegmentedControl } from "@mantine/core";
import { useState } from "react";
import { useFilter } from "../ui/Filters";
import { PageBody } from "../ui/PageBody";
import { EmptyState } from "../ui/States";
import { usePages } from "../ui/usePages";
import classes from "./Inbox.module.css";
import { RequestCard } from "./RequestCard";
import type { Request } from "./requests";

const TABS = [
  { value: "", label: "Waiting" },
  { value: "true", label: "Answered" },
];

function Requests({ answered }: { answered: boolean }) {
  const { rows, notice, more } = usePages<Request>("approvals", `approvals/?answered=${answered}`);
  // A card keeps its place while the page is open, so that no other Approve button slides under the pointer.
  const [placed, setPlaced] = useState<Request[]>([]);
  const fresh = rows?.filter((row) => !placed.some(({ id }) => id === row.id)) ?? [];
  if (fresh.length > 0) setPlaced([...placed, ...fresh]);

  if (!rows) return notice;
  if (placed.length === 0) {
    return (
      <EmptyState title={answered ? "Nothing has been answered yet" : "Nothing is waiting for you"}>
        When a flow reaches an Approval step that asks you, its question appears here.
      </EmptyState>
    );
  }
  return (
    <>
      <ul className={classes.list} aria-label="Requests">
        {placed.map((first) => (
          <RequestCard key={first.id} first={first} listed={rows.find(({ id }) => id === first.id)} />
        ))}
      </ul>
      {notice}
      {more}
    </>
  );
}

export default function InboxPage() {
  const [answered, setAnswered] = useFilter("answered");
  const tabs = <SegmentedControl aria-label="Show" data={TABS} value={answered} onChange={setAnswered} />;
  return (
    <PageBody
      title="Inbox"
      lead="Questions that flows have put to you. The first answer decides."
      actions={tabs}
    >
      <Requests key={answered} answered={answered !== ""} />
    </PageBody>
  );
}
