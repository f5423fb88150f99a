import { Modal, Text, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import type { Kind } from "../../api/types";
import { KindTile } from "../../ui/KindTile";
import classes from "./Chooser.module.css";
import { useWhenSure } from "./useWhenSure";

export interface Option {
  key: string;
  kind: (Pick<Kind, "icon"> & Partial<Kind>) | undefined;
  title: string;
  detail: string;
  choose(): void;
}

export type Groups = [heading: string, options: Option[]][];

interface Props {
  title: string;
  placeholder: string;
  search(query: string): Groups;
  onClose(): void;
  onQuery?(query: string): void;
  /** False while a better first match may still arrive. */
  isSure?: boolean;
  /** Shown when nothing matches. */
  advice?: string;
}

/** A search box over a list of nodes, to be worked without leaving the keyboard. */
export function Chooser({
  title,
  placeholder,
  search,
  onClose,
  onQuery,
  isSure = true,
  advice = "Try another word.",
}: Props) {
  const listId = useId();
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const groups = search(query).filter(([, options]) => options.length);
  const all = groups.flatMap(([, options]) => options);
  const optionId = (index: number) => `${listId}-${index}`;

  function choose(option: Option | undefined) {
    if (!option) return;
    onClose();
    option.choose();
  }

  const chooseCurrent = useWhenSure(isSure, () => choose(all[cursor]));

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (!step) return chooseCurrent();
    const next = (cursor + step + all.length) % all.length;
    setCursor(next);
    document.getElementById(optionId(next))?.scrollIntoView({ block: "nearest" });
  }

  return (
    <Modal
      opened
      onClose={onClose}
      title={title}
      size={520}
      centered={false}
      yOffset="10dvh"
      returnFocus={false}
    >
      <TextInput
        data-autofocus
        role="combobox"
        aria-label={placeholder}
        aria-expanded={all.length > 0}
        aria-controls={listId}
        aria-activedescendant={all.length ? optionId(cursor) : undefined}
        placeholder={placeholder}
        leftSection={<Search size={15} />}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          onQuery?.(event.target.value);
          setCursor(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id={listId} role="listbox" aria-label={title} className={classes.list} hidden={!all.length}>
        {groups.map(([heading, options]) => (
          <fieldset key={heading}>
            <legend>{heading}</legend>
            {options.map((option) => (
              <button
                key={option.key}
                id={optionId(all.indexOf(option))}
                type="button"
                role="option"
                tabIndex={-1}
                aria-selected={option === all[cursor]}
                onClick={() => choose(option)}
              >
                <KindTile kind={option.kind} />
                <span>
                  <strong>{option.title}</strong> {option.detail}
                </span>
              </button>
            ))}
          </fieldset>
        ))}
      </div>
      {!all.length && isSure && (
        <Text size="sm" c="dimmed" ta="center" p="lg">
          Nothing matches. {advice}
        </Text>
      )}
    </Modal>
  );
}
