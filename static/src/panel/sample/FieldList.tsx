import { TextInput } from "@mantine/core";
import { ChevronRight, Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { Json } from "../../api/json";
import { type Key, toTyped } from "../../data/values";
import { startDragging } from "../formula/dragging";
import formulaClasses from "../formula/Formula.module.css";
import { describeType } from "../formula/fieldTypes";
import { insertField } from "../formula/insertion";
import { onlyField, onlyFormula, pathText } from "../formula/syntax";
import { withTarget } from "../formula/target";
import type { NamedField } from "../formula/vocabulary";
import { useSampleContext } from "./context";
import classes from "./FieldList.module.css";

const FIELDS_WITHOUT_SEARCH = 24;
const INDENT_PX = 14;

/** Arrow keys move among a group's chips, so that Tab crosses the group in one step. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const row = event.currentTarget.closest("li");
  const neighbour = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (neighbour) event.preventDefault();
  neighbour?.querySelector("button")?.focus();
}

/** In the list that the node goes through, the first item's fields would be mistaken for those of each row. */
function firstRowOf(list: Json | undefined): Key[] | undefined {
  const formula = onlyFormula(toTyped(list));
  const path = formula && onlyField(formula)?.path;
  return path && [...path, 0];
}

function FieldChip({ field, isFirst, isFound }: { field: NamedField; isFirst: boolean; isFound: boolean }) {
  const { name, mark } = describeType(field.type);
  const depth = isFound ? 0 : Math.max(0, field.path.length - field.group.path.length - 1);
  return (
    <li className={classes.row} style={{ paddingLeft: depth * INDENT_PX }}>
      <button
        type="button"
        draggable
        tabIndex={isFirst ? 0 : -1}
        className={formulaClasses.chip}
        data-type={field.type ?? "unknown"}
        data-mark={mark}
        aria-label={`Use ${field.words}`}
        title={`${name}: ${field.sample || "no sample yet"}`}
        onClick={() => withTarget((view) => insertField(view, field.path))}
        onDragStart={(event) => startDragging(event.dataTransfer, field.path)}
        onKeyDown={moveFocus}
      >
        {isFound ? field.words : field.label}
      </button>
      <span title={field.sample}>{field.sample}</span>
    </li>
  );
}

/** Everything that the node's formulas can read, as chips to click or drag. */
export function FieldList() {
  const { known, where } = useSampleContext();
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const firstRow = firstRowOf(where?.items);
  const found = known.fields.filter(
    ({ path, words, sample }) =>
      !firstRow?.every((key, at) => path[at] === key) && `${words} ${sample}`.toLowerCase().includes(wanted),
  );
  return (
    <div className={classes.list}>
      {known.fields.length > FIELDS_WITHOUT_SEARCH && (
        <TextInput
          size="xs"
          mb={6}
          aria-label="Find a field"
          placeholder="Find a field or a value"
          leftSection={<Search size={13} />}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      {[...Map.groupBy(found, ({ group }) => group)].map(([group, fields]) => (
        <details
          key={pathText(group.path)}
          open={wanted !== "" || group.prefix === "" || group === known.groups[0]}
        >
          <summary>
            <ChevronRight size={13} />
            {group.title}
          </summary>
          <ul>
            {fields.map((field, index) => (
              <FieldChip
                key={pathText(field.path)}
                field={field}
                isFirst={index === 0}
                isFound={wanted !== ""}
              />
            ))}
          </ul>
        </details>
      ))}
      <p>
        {found.length === 0 && wanted
          ? "No field matches. Try another word."
          : "Click a field, or drag it into a setting. Typing @ there lists them too, and takes any other name."}
      </p>
    </div>
  );
}
