import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import classes from "./Side.module.css";

const ROWS_AT_A_TIME = 50;

/** A list that starts short, since a large flow can have thousands of problems or endings. */
export function Rows<Item>({
  label,
  items,
  children,
}: {
  label: string;
  items: Item[];
  children: (item: Item) => ReactNode;
}) {
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  return (
    <>
      <ul aria-label={label}>
        {items.slice(0, shown).map((item, index) => (
          <li key={index} className={classes.row}>
            {children(item)}
          </li>
        ))}
      </ul>
      {items.length > shown && (
        <Button variant="subtle" m="xs" flex="none" onClick={() => setShown(shown + ROWS_AT_A_TIME)}>
          Show more ({items.length - shown} left)
        </Button>
      )}
    </>
  );
}
