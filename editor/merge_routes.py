"""Making the names of routes agree before a merge, since wires know a Switch's cases by name alone."""

from itertools import count
from typing import TypeAlias

from editor.changes.differences import form_of
from editor.merge_rows import MOST_ROWS, is_renamed, origins
from runtime.engine.values import Value
from runtime.nodes import kinds

File: TypeAlias = dict[str, Value]
"""With its nodes by their ids."""


def agree_on_route_names(base: File, mine: File, theirs: File) -> None:
    """Changes the files, so that a route has one name in all three and two routes never share one."""
    for node_id in base["nodes"].keys() & mine["nodes"].keys() & theirs["nodes"].keys():
        for setting in form_of(kinds().get(base["nodes"][node_id]["type"])):
            for naming in (inner["name"] for inner in setting["fields"] if inner["namesPort"]):
                sides = [_Routes(file, node_id, setting["name"], naming) for file in (base, mine, theirs)]
                if all(side.is_readable for side in sides):
                    _agree(*sides)


class _Routes:
    """The rows of one node that each name a port, in one file."""

    def __init__(self, file: File, node_id: str, setting: str, naming: str) -> None:
        config = file["nodes"][node_id].get("config")
        self.rows: list[Value] = (config.get(setting) or []) if isinstance(config, dict) else []
        self._file, self._node_id, self._naming = file, node_id, naming

    @property
    def is_readable(self) -> bool:
        if not isinstance(self.rows, list) or len(self.rows) > MOST_ROWS:
            return False
        return all(isinstance(row, dict) and isinstance(row.get(self._naming), str) for row in self.rows)

    @property
    def names(self) -> list[str]:
        return [row[self._naming] for row in self.rows]

    def rename(self, wanted: dict[int, str]) -> None:
        """By the rows' places. Their wires follow."""
        ports = {self.rows[place][self._naming]: name for place, name in wanted.items()}
        for place, name in wanted.items():
            self.rows[place][self._naming] = name
        for wire in self._file["edges"]:
            if wire["source"] == self._node_id:
                wire["sourcePort"] = ports.get(wire["sourcePort"], wire["sourcePort"])


def _agree(base: _Routes, mine: _Routes, theirs: _Routes) -> None:
    ours, others = ({old: place for place, old in origins(base.rows, s.rows).items()} for s in (mine, theirs))
    was, my_names, their_names = base.names, mine.names, theirs.names
    agreed = {}
    for old in range(len(was)):
        given = {names[places[old]] for names, places in ((my_names, ours), (their_names, others)) if old in places}
        if len(new_names := given - {was[old]}) == 1:
            agreed[old] = new_names.pop()
    base.rename(agreed)
    theirs.rename({others[old]: name for old, name in agreed.items() if old in others})
    wanted = {ours[old]: name for old, name in agreed.items() if old in ours}

    their_new = {their_names[place]: row for place, row in enumerate(theirs.rows) if place not in others.values()}
    for place, row in enumerate(mine.rows):
        if place not in ours.values() and (name := my_names[place]) in theirs.names:
            # It is among theirs already when a save is sent again, because its answer was lost.
            twins = [other for other, each in their_new.items() if is_renamed(row, each)]
            taken = {*my_names, *theirs.names, *wanted.values()}
            wanted[place] = name if name in twins else next(iter(twins), None) or _next_name(name, taken)
    mine.rename(wanted)


def _next_name(name: str, taken: set[str]) -> str:
    """After “Case 3” comes “Case 4”."""
    stem, _, last = name.rpartition(" ")
    stem, first = (stem, int(last)) if stem and last.isdecimal() else (name, 2)
    return next(free for number in count(first) if (free := f"{stem} {number}") not in taken)
