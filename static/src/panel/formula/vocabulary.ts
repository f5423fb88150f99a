import { Facet } from "@codemirror/state";
import type { FormulaFunction } from "../../api/types";
import { type Key, keyInWords } from "../../data/values";
import type { FieldGroup, SampleField } from "../sample/types";
import { pathText } from "./syntax";

export interface NamedField extends SampleField {
  group: FieldGroup;
  /** Its whole name on a chip: "Get price › Body › Amount". */
  words: string;
}

/** The fields and functions that a setting can use. */
export class Vocabulary {
  /** Those worth offering. */
  readonly fields: NamedField[] = [];
  private readonly byPath = new Map<string, NamedField>();

  constructor(
    readonly groups: FieldGroup[] = [],
    readonly functions: FormulaFunction[] = [],
    /** Names a node that the sample does not reach. */
    private readonly titleOf: (nodeId: string) => string = (nodeId) => nodeId,
  ) {
    for (const group of groups) {
      for (const field of group.fields) {
        const isWhole = field.path.length === group.path.length;
        const parent = field.path.length > group.path.length + 1 && this.find(field.path.slice(0, -1));
        const lead = parent ? parent.words : group.prefix;
        const named = { ...field, group, words: lead && !isWhole ? `${lead} › ${field.label}` : field.label };
        if (!group.isRepeat) this.fields.push(named);
        this.byPath.set(pathText(field.path), named);
      }
    }
  }

  find(path: Key[]): NamedField | undefined {
    return this.byPath.get(pathText(path));
  }

  /** Words for any path, also one that leads past what the sample holds. */
  wordsFor(path: Key[]): string {
    const known = this.find(path);
    if (known) return known.words;
    if (path.length === 2 && path[0] === "nodes") return this.titleOf(String(path[1]));
    const last = keyInWords(path.at(-1) ?? "");
    const parentPath = path.slice(0, -1);
    if (parentPath.length === 0) return last;
    const group = this.groups.find((each) => pathText(each.path) === pathText(parentPath));
    const isPlain = parentPath.length === 1 && parentPath[0] === "payload";
    const lead = group?.prefix ?? (isPlain ? "" : this.wordsFor(parentPath));
    return lead ? `${lead} › ${last}` : last;
  }

  /** Where a field that the sample lacks would be. */
  pathFor(name: string): Key[] {
    return [...(this.groups[0]?.path ?? ["payload"]), name];
  }

  /** The nearest field that someone means by a bare word, such as "price". */
  named(word: string): NamedField | undefined {
    const wanted = word.toLowerCase();
    return this.fields.find(
      ({ path, group, label }) =>
        path.length === group.path.length + 1 &&
        [label, String(path.at(-1))].some((name) => name.toLowerCase() === wanted),
    );
  }
}

const NOTHING_KNOWN = new Vocabulary();

export const vocabulary = Facet.define<Vocabulary, Vocabulary>({
  combine: ([first]) => first ?? NOTHING_KNOWN,
});

/** Whether the setting always gives text, so that signs between its fields are usually just punctuation. */
export const givesText = Facet.define<boolean, boolean>({ combine: (values) => values.includes(true) });
