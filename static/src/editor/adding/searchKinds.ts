import type { Brief } from "../../api/operations";
import type { Kind } from "../../api/types";

export const ADVICE =
  "Try another word, such as “check”, “send” or “list”. For a service that is not listed, use “HTTP request”, or have an admin add its OpenAPI description under Account › Administration › Services.";

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** For each word, where it is found: 0 in the title, 1 among the everyday synonyms, 2 in the summary, -1 nowhere. */
function hitsOf(kind: Kind, asked: string[]): number[] {
  const places = [kind.title, kind.synonyms.join(" "), kind.summary].map(wordsOf);
  return asked.map((word) => places.findIndex((words) => words.some((known) => known.startsWith(word))));
}

function matchesEveryWord(kind: Kind, query: string): boolean {
  return !hitsOf(kind, wordsOf(query)).includes(-1);
}

/** Whether the operations of services could not come before the best of these, so that Enter need not wait for them. */
export function isPlainlyOwn(kinds: Kind[], query: string): boolean {
  const asked = wordsOf(query);
  const isMeant = (kind: Kind) =>
    hitsOf(kind, asked).every((place) => (asked.length > 1 ? place === 0 : place >= 0));
  return kinds.some(isMeant);
}

/** A service's name alone may mean an own node, such as “Chat or push”. With further words it means that service. */
export function prefersOwn(kinds: Kind[], [first]: Brief[], query: string): boolean {
  const namesService = first && wordsOf(query).includes(wordsOf(first.group).at(-1) ?? "");
  return isPlainlyOwn(kinds, query) || (!namesService && kinds.some((kind) => matchesEveryWord(kind, query)));
}

function score(kind: Kind, query: string): number {
  const asked = wordsOf(query);
  const phrase = asked.join(" ");
  const found = hitsOf(kind, asked).reduce((sum, place) => sum + (place < 0 ? 0 : 3 ** (2 - place)), 0);
  const exact = kind.title.toLowerCase() === phrase ? 40 : kind.synonyms.includes(phrase) ? 12 : 0;
  return found && found + exact + (matchesEveryWord(kind, query) ? 10 : 0);
}

/** The kinds under their headings: by group, or while searching, best match first. */
export function searchKinds(kinds: Kind[], query: string): [heading: string, kinds: Kind[]][] {
  if (!query.trim()) return [...Map.groupBy(kinds, (kind) => kind.group)];
  const matches = kinds
    .map((kind) => ({ kind, points: score(kind, query) }))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.points - a.points);
  return matches.length ? [["Best matches", matches.map(({ kind }) => kind)]] : [];
}

/** The operations of services have every word, so they go first unless an own node is preferred. */
export function withOperations<T>(
  groups: [string, T[]][],
  operations: T[],
  hasOwn: boolean,
): [string, T[]][] {
  if (!operations.length) return groups;
  const services: [string, T[]] = ["Services", operations];
  const [best] = groups;
  if (!best) return [services];
  return hasOwn ? [best, services] : [services, ["Other matches", best[1]]];
}
