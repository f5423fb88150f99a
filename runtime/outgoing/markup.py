"""Reading HTML. Loaded on first use."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from unicodedata import normalize
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from runtime.engine.errors import TooLarge
from runtime.engine.scales import too_large
from runtime.engine.values import MAX_JSON_BYTES, Value

_UNSEEN = ["script", "style", "template", "noscript"]
_INLINE = frozenset(
    {"a", "abbr", "b", "code", "em", "font", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "u"}
)
_BLOCK = re.compile(
    r"address|article|aside|blockquote|br|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    r"|h[1-6r]|header|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)
_KEEPS_LINES = re.compile(r"white-space:\s*pre", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*+)")
_NEEDS_NO_END = re.compile(
    r"br|d[dt]|hr|img|input|li|link|meta|option|p|source|t[dhr]|wbr|path|circle|rect|line|use|stop"
)
_SOFT_HYPHEN = "\xad"
_MARK = "\0"  # No parsed text holds it.
_CELLS = frozenset({"td", "th"})
_MAX_TAGS = 200_000
_MAX_DEPTH = 2000
_MAX_COLUMNS = 200


def parse(html: str) -> LexborHTMLParser:
    if html.count("<") > _MAX_TAGS:
        raise TooLarge(f"the page has more than {_MAX_TAGS:,} tags, which is too many to read")
    _check_depth(html)
    page = LexborHTMLParser(html)
    page.strip_tags(_UNSEEN, recursive=True)
    return page


def _check_depth(html: str) -> None:
    """Parsing takes time by the square of the depth, and a thread cannot be stopped."""
    unclosed: Counter[str] = Counter()
    depth = 0
    for is_end, name in _TAG.findall(html.lower()):
        if not _NEEDS_NO_END.fullmatch(name) and (unclosed[name] or not is_end):
            unclosed[name] += (change := -1 if is_end else 1)
            if (depth := depth + change) > _MAX_DEPTH:
                raise TooLarge(f"the page's tags are nested more than {_MAX_DEPTH:,} deep, which is too much to read")


def _lines(element: LexborNode | None) -> list[str]:
    """Each block's text, with a mark wherever a tag begins or ends within it."""
    parts: list[str] = []
    left: list[LexborNode | str] = [element] if element else []
    while left:
        if isinstance(node := left.pop(), str):
            parts.append(node)
        elif node.tag == "-text":
            parts.append((node.text_content or "").replace("\n", " "))
        else:
            edge = _MARK if node.tag in _INLINE else "\n"
            left += [edge, *reversed([*node.iter(include_text=True)]), edge]
    seen = normalize("NFC", "".join(parts).replace(_SOFT_HYPHEN, ""))
    return [line for line in seen.split("\n") if _unmarked(line)]


def _unmarked(line: str) -> str:
    return " ".join(line.replace(_MARK, "").split())


def text_of(element: LexborNode | None) -> str:
    """As it reads: blocks are parted by a space, while <b>19</b>.99 stays whole."""
    return _unmarked(" ".join(_lines(element)))


def plain_text(html: str) -> str:
    return text_of(parse(html).body)


def text_in_lines(html: str) -> str:
    """A line for each block, and for each row of a table."""
    parts: list[str] = []
    left: list[tuple[LexborNode | str | None, bool]] = [(parse(html).body, False)]
    while left:
        node, keeps_lines = left.pop()
        if node is None or isinstance(node, str):
            parts.append(node or "")
        elif node.tag == "-text":
            parts.append((node.text_content or "").replace("\n", "\n" if keeps_lines else " "))
        elif node.is_element_node:
            keeps_lines |= node.tag == "pre" or bool(_KEEPS_LINES.search(node.attributes.get("style") or ""))
            edge = "\n" if _BLOCK.fullmatch(node.tag or "") else " " if node.tag in _CELLS else ""
            inside: list[LexborNode | str] = [edge, *node.iter(include_text=True), edge]
            left += [(inner, keeps_lines) for inner in reversed(inside)]
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(parts).split("\n"))))


def web_address(base: str, written: str | None) -> str | None:
    """None for anything else, such as javascript:, which must not be passed on as a link."""
    with suppress(ValueError):
        if written and re.match("https?://", address := urljoin(base, written.strip()), re.IGNORECASE):
            return address
    return None


def values_after(words: str, root: LexborNode) -> Iterator[str]:
    """Wherever a block or a tag begins with the words: the rest of that block, or else the next one."""
    spelt = rf"[\s{_MARK}]+".join(map(re.escape, words.strip().rstrip(":").split()))
    label = re.compile(rf"(?:^|{_MARK})\s*+{spelt}(?![^\s:{_MARK}])", re.IGNORECASE)
    for line, following in pairwise([*_lines(root), ""]):
        found = label.search(line)
        if found and (value := _unmarked(line[found.end() :]).removeprefix(":").strip() or _unmarked(following)):
            yield value


def rows_of(table: LexborNode) -> list[dict[str, Value]]:
    """Keyed by the first row that is no title. Cells stay text, so that leading zeros stay too."""
    rows = [
        [(text_of(cell), _span(cell, "colspan"), _span(cell, "rowspan")) for cell in row.iter() if cell.tag in _CELLS]
        for part in table.iter()
        for row in part.iter()
        if row.tag == "tr"
    ]
    if len(rows) > 1 and len(rows[0]) == 1 and rows[0][0][1] > 1:
        del rows[0]
    grid = [cells for cells in _laid_out(rows) if cells]
    names: list[str] = []
    for number in range(1, max(map(len, grid), default=0) + 1):
        name = grid[0][number - 1] if number <= len(grid[0]) else ""
        while not name or name in names:
            name = f"{name or 'Column'} {number}"
        names.append(name)
    return [
        dict.fromkeys(names) | {name: cell or None for name, cell in zip(names, row, strict=False)} for row in grid[1:]
    ]


def _span(cell: LexborNode, attribute: str) -> int:
    written = (cell.attributes.get(attribute) or "").strip()[:4]
    return max(int(written), 1) if written.isdecimal() else 1


def _laid_out(rows: list[list[tuple[str, int, int]]]) -> Iterator[list[str]]:
    """A cell that reaches down stands in each of its rows, or the cells beside it would slip into its column."""
    reaching_down: dict[int, tuple[str, int]] = {}
    characters = 0
    for number, cells in enumerate(rows):
        line = {at: text for at, (text, last) in reaching_down.items() if last >= number}
        if (characters := characters + sum(map(len, line.values()))) > MAX_JSON_BYTES:
            raise too_large()
        at = 0
        for text, across, down in cells:
            while at in line:
                at += 1
            if at >= _MAX_COLUMNS:
                raise TooLarge(f"the table has more than {_MAX_COLUMNS} columns; pick its cells by a CSS selector")
            for column in range(at, min(at + across, _MAX_COLUMNS)):
                line[column] = text if column == at else ""
                if down > 1:
                    reaching_down[column] = line[column], number + down - 1
        yield [line.get(at, "") for at in range(max(line, default=-1) + 1)]
