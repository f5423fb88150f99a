import { Anchor, Button, CloseButton, Group, Text } from "@mantine/core";
import { Plus } from "lucide-react";
import { type ClipboardEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Json } from "../api/json";
import { useObjection } from "../ui/Form";
import classes from "./GridInput.module.css";
import { type Cells, fromCells, pastedCells, repeatedName, toCells, withBlock, withPasted } from "./grid";
import { useTyped } from "./useTyped";
import { counted } from "./values";

interface Props {
  label: string;
  value: Json | undefined;
  onChange: (rows: Json[]) => void;
  /** A single record: one row, which can be neither added to nor removed. */
  isOneRow?: boolean;
}

/** A list typed, or pasted from a spreadsheet, cell by cell. */
export function GridInput({ label, value, onChange, isOneRow }: Props) {
  const [grid, remember] = useTyped(value, toCells);
  const table = useRef<HTMLTableElement>(null);
  const names = grid[0] ?? [];
  const [lastPasted, setLastPasted] = useState<{ grid: Cells; end: number }>();
  const leftOver = lastPasted?.grid === grid ? fromCells(grid.toSpliced(1, lastPasted.end - 1)).length : 0;
  const repeated = repeatedName(grid);
  const complaint = repeated && `“${label}” has two columns named “${repeated}”. Rename one.`;
  useObjection(complaint);

  function change(next: Cells) {
    const rows = fromCells(next).slice(0, isOneRow ? 1 : undefined);
    remember(isOneRow ? next.slice(0, 2) : next, rows);
    onChange(rows);
  }

  function growTo(row: number, column: number) {
    flushSync(() => change(withBlock(grid, row, column)));
    table.current?.rows[row]?.querySelectorAll("input")[column]?.focus();
  }

  function paste(event: ClipboardEvent, row: number, column: number) {
    const block = pastedCells(event.clipboardData.getData("text/plain"));
    if (block.flat().length < 2) return;
    event.preventDefault();
    const pasted = withPasted(grid, row, column, block);
    change(pasted);
    if (block.length > 1) setLastPasted({ grid: pasted, end: row + block.length });
  }

  const cell = (row: number, column: number) => (
    <input
      aria-label={
        row === 0 ? `Name of column ${column + 1}` : `${names[column]?.text || "Value"}, row ${row}`
      }
      placeholder={row === 0 ? "Column name" : undefined}
      value={grid[row]?.[column]?.text ?? ""}
      onChange={(event) => change(withBlock(grid, row, column, [[event.currentTarget.value]]))}
      onPaste={(event) => paste(event, row, column)}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        growTo(isOneRow ? 1 : row + 1, column);
      }}
    />
  );
  const add = (text: string, row: number, column: number) => (
    <Button
      size="compact-xs"
      variant="subtle"
      leftSection={<Plus size={12} />}
      onClick={() => growTo(row, column)}
    >
      {text}
    </Button>
  );

  return (
    <div>
      <div className={classes.frame}>
        <table ref={table} className={classes.grid} aria-label={label}>
          <thead>
            <tr>
              {[...names.keys()].map((column) => (
                <th key={column}>
                  <Group gap={0} wrap="nowrap">
                    {cell(0, column)}
                    {names.length > 1 && (
                      <CloseButton
                        size="sm"
                        aria-label={`Remove column ${column + 1}`}
                        onClick={() => change(grid.map((cells) => cells.toSpliced(column, 1)))}
                      />
                    )}
                  </Group>
                </th>
              ))}
              {!isOneRow && <td className={classes.end} />}
            </tr>
          </thead>
          <tbody>
            {[...grid.keys()].slice(1).map((row) => (
              <tr key={row}>
                {[...names.keys()].map((column) => (
                  <td key={column}>{cell(row, column)}</td>
                ))}
                {!isOneRow && (
                  <td className={classes.end}>
                    <CloseButton
                      size="sm"
                      aria-label={`Remove row ${row}`}
                      onClick={() => change(grid.toSpliced(row, 1))}
                    />
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Group gap={4} mt={4}>
        {!isOneRow && add("Add row", grid.length, 0)}
        {add("Add column", 0, names.length)}
        {!isOneRow && (
          <Text size="xs" c="dimmed" ml="auto">
            {counted(fromCells(grid).length, "row")}
          </Text>
        )}
      </Group>
      {complaint && (
        <Text size="xs" c="var(--bad)" role="alert">
          {complaint}
        </Text>
      )}
      {leftOver > 0 && (
        <Text size="xs" c="var(--warn)" role="status">
          The list still has {counted(leftOver, "older row")} below what you pasted.{" "}
          <Anchor
            component="button"
            type="button"
            inherit
            onClick={() => change(grid.slice(0, lastPasted?.end))}
          >
            Remove {leftOver === 1 ? "it" : "them"}
          </Anchor>
        </Text>
      )}
    </div>
  );
}
