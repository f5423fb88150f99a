"""What the library leaves out of an xlsx file's cells.

It gives only the number where a sheet shows leading zeros, as postcodes often have, and gives nothing for a formula
whose result was never worked out.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from xml.parsers import expat

_ZEROS = re.compile(r"0{2,30}")
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_UNCALCULATED = re.compile(
    rb'<c r="[A-Z]{1,3}(\d{1,7})"(?![^<>]*t="str")[^<>]*+><f[^<>]*+>(?:[^<]*+</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def padded_cells(archive: zipfile.ZipFile, sheet_name: str) -> dict[int, list[tuple[int, int]]]:
    """For each row's number, the columns (from 0) of such cells, each with its count of digits."""
    found: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def cell(tag: str, attributes: dict[str, str]) -> None:
        digits = styles.get(attributes.get("s", ""))
        if digits and tag == "c" and (address := _ADDRESS.fullmatch(attributes.get("r", ""))):
            column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(address[1])))
            found[int(address[2])].append((column - 1, digits))

    if styles := _padded_styles(archive):
        _walk(archive, _path_of(archive, sheet_name), cell)
    return found


def first_uncalculated_row(archive: zipfile.ZipFile, sheet_name: str) -> int | None:
    """The first row with a formula that has no result. Programs other than spreadsheets write those."""
    path = _path_of(archive, sheet_name)
    found = _UNCALCULATED.search(archive.read(path)) if path in archive.namelist() else None
    return int(found[1]) if found else None


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    digits_of_format: dict[str | None, int] = {}
    formats: dict[str, list[str | None]] = {"cellStyleXfs": [], "cellXfs": []}
    section = "cellStyleXfs"

    def element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal section
        if tag in formats:
            section = tag
        elif tag == "xf":
            formats[section].append(attributes.get("numFmtId"))
        elif tag == "numFmt" and not formats["cellXfs"] and _ZEROS.fullmatch(code := attributes.get("formatCode", "")):
            digits_of_format[attributes.get("numFmtId")] = len(code)

    _walk(archive, "xl/styles.xml", element)
    return {str(at): digits_of_format[used] for at, used in enumerate(formats["cellXfs"]) if used in digits_of_format}


def _path_of(archive: zipfile.ZipFile, sheet_name: str) -> str:
    elements: list[dict[str, str]] = []
    for path in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"):
        _walk(archive, path, lambda _, attributes: elements.append(attributes))
    link = next((found["r:id"] for found in elements if found.get("name") == sheet_name and "r:id" in found), "")
    target = next((found.get("Target", "") for found in elements if found.get("Id") == link), "")
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _walk(archive: zipfile.ZipFile, path: str, visit: Callable[[str, dict[str, str]], None]) -> None:
    if path in archive.namelist():
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: visit(tag.rpartition(":")[2], attributes)
        with archive.open(path) as member:
            parser.ParseFile(member)
