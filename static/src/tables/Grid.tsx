import { Text } from "@mantine/core";
import { Check, Plus } from "lucide-react";
import { toTyped } from "../data/values";
import { ErrorState } from "../ui/States";
import { CellInput } from "./CellInput";
import classes from "./Grid.module.css";
import { GridBar } from "./GridBar";
import { Headings } from "./Headings";
import type { Line } from "./lines";
import { type Column, refreshRows, type Table } from "./queries";
import { Refusals } from "./Refusals";

import { ROW_PIXELS, useGrid } from "./useGrid";

export function Grid({ table, search }: { table: Table; search: string }) {
  const { columns, canEdit } = table;
  const grid = useGrid(table, search);
  const { rows, changes, lines, cursor, typing, chosen } = grid;

  function cell(position: number, line: Line | undefined, column: Column) {
    const value = grid.valueIn(line, column.id);
    const isCursor = position === cursor.position && column === cursor.column;
    return (
      // biome-ignore lint/a11y: the grid holds the focus, and handles the keys for its cells
      <div
        key={column.id}
        id={grid.cellId(position, column)}
        role="gridcell"
        aria-selected={isCursor}
        data-type={column.type}
        onClick={({ target, currentTarget }) => grid.onCellClick(position, column, target !== currentTarget)}
      >
        {typing && typing.line.key === line?.key && typing.columnId === column.id ? (
          <CellInput
            label={`${column.name}, row ${position + 1}`}
            first={typing.first}
            onDone={(text, step) => grid.finish(typing, text, step)}
          />
        ) : column.type === "boolean" ? (
          <span className={classes.box} role="img" aria-label={value === true ? "Yes" : "No"}>
            {value === true && <Check size={14} strokeWidth={3} />}
          </span>
        ) : (
          <span>{toTyped(value)}</span>
        )}
      </div>
    );
  }

  if (rows.error && rows.count === undefined)
    return <ErrorState error={rows.error} onRetry={() => refreshRows(table.id)} />;
  return (
    <>
      <GridBar
        table={table}
        count={rows.count}
        changes={changes}
        chosen={chosen}
        onUnchoose={grid.unchoose}
        onAddRow={search ? undefined : grid.addRow}
      />
      <Refusals changes={changes} onTypeAgain={grid.typeAgain} />
      {/* biome-ignore lint/a11y/useSemanticElements: a table's rows cannot be placed freely */}
      <div
        ref={grid.scroller}
        className={classes.grid}
        style={{ "--columns": columns.length, "--row": `${ROW_PIXELS}px` } as object}
        role="grid"
        tabIndex={0}
        aria-label={table.name}
        aria-rowcount={grid.lineCount + 1}
        aria-readonly={!canEdit}
        aria-activedescendant={lines.length ? grid.cellId(cursor.position, cursor.column) : undefined}
        onKeyDown={grid.onKeyDown}
      >
        <div className={classes.sheet} style={{ height: grid.heightPx }}>
          <Headings table={table} />
          {lines.map(({ position: index, line }) => {
            const row = line?.row;
            const isChosen = chosen.some(({ id }) => id === row?.id);
            return (
              // biome-ignore lint/a11y: as above
              <div
                key={line?.key ?? `loading ${index}`}
                role="row"
                aria-rowindex={index + 2}
                aria-selected={isChosen}
                style={{ top: (index + 1) * ROW_PIXELS }}
              >
                {/* biome-ignore lint/a11y: as above */}
                <div role="rowheader">
                  {row && canEdit && (
                    <input
                      type="checkbox"
                      tabIndex={-1}
                      aria-label={`Choose row ${index + 1}`}
                      checked={isChosen}
                      onChange={() => grid.choose(row)}
                    />
                  )}
                  {line?.key !== changes.blank.key ? (
                    <span>{line && line === grid.held ? "–" : index + 1}</span>
                  ) : (
                    <Plus size={14} aria-label="New row" />
                  )}
                </div>
                {columns.map((column) => cell(index, line, column))}
              </div>
            );
          })}
        </div>
      </div>
      <Text c="dimmed" size="xs" mt={6} visibleFrom="sm">
        {grid.held
          ? `This row ${search ? "no longer matches the search" : "has been deleted or has moved"}. It stays until you leave it.`
          : search && rows.count === 0
            ? "No row holds that. Try fewer letters."
            : canEdit &&
              "Choose a cell and type, or paste cells from a spreadsheet. The last line adds a row."}
      </Text>
    </>
  );
}
