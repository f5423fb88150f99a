"""Finding runs: in the index, and one by one among those that it has not reached.

A query planner guesses how rare a word or a sort is, and a wrong guess reads every run. So this counts first, and
then words each query so that only one way of answering it is left.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self
from uuid import UUID

from django.db.models import F, Lookup, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Greatest, Lower
from django.db.models.lookups import Contains

from runtime.columns import first_id_at
from runtime.insight import trigrams
from runtime.insight.models import Entry, Sort, Unindexed
from runtime.insight.terms import spellings_of
from runtime.insight.tries import with_superseded
from runtime.models import Run

FAILURES = (Run.Status.FAILURE, Run.Status.FAILED_TRANSIENT)
OPEN = (Run.Status.QUEUED, Run.Status.RUNNING, Run.Status.WAITING)

_FEW_RUNS = 1000
_FEW_ENTRIES = 30_000
_COMMON_IS_ONE_IN = 100
_TERMS_LOOKED_UP = 3
_ID_SLACK_MS = 120_000
_LOWEST_ID, _HIGHEST_ID = UUID(int=0), UUID(int=2**128 - 1)


@dataclass(frozen=True)
class Wanted:
    sort: Q
    """Fits both a `Sort` and a run."""
    single: Q = field(default_factory=Q)
    """Fits both an `Entry` and a run."""
    terms: tuple[str, ...] = ()
    """A run must hold them all."""
    parent_id: UUID | None = None
    from_id: UUID = _LOWEST_ID
    before_id: UUID = _HIGHEST_ID

    def begun(self, since: datetime | None, until: datetime | None) -> Self:
        """Ids sort by time and are indexed, but a run's id is not drawn at the very moment at which it is stored."""
        return replace(
            self,
            single=self.single
            & (Q(created_at__gte=since) if since else Q())
            & (Q(created_at__lt=until) if until else Q()),
            from_id=first_id_at(since, -_ID_SLACK_MS) if since else self.from_id,
            before_id=first_id_at(until, _ID_SLACK_MS) if until else self.before_id,
        )

    def among(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        """All of them. If they are many, the query goes through the runs themselves, and may take seconds."""
        runs, found = self._matching(runs), self.newest(_FEW_RUNS)
        return runs.filter(pk__in=found) if len(found) < _FEW_RUNS else runs.filter(self._in_range())

    def newest(self, most: int, before: UUID | None = None) -> list[UUID]:
        """The first of them, without reading the runs that do not match."""
        if before:
            return replace(self, before_id=min(before, self.before_id)).newest(most)
        if self.parent_id:
            children = self._matching(Run.objects.all()).alias(plain_id=_plain("id"))
            return _sorting(children.filter(plain_id__lt=self.before_id), most)
        long = [Entry.objects.filter(is_long=True)] if self.terms else []
        found = {pk for rows in (Unindexed.objects.all(), *long) for pk in _walking(self._looked_up(rows), most)}
        # The index is read last, so that a run which enters it meanwhile is seen twice rather than never.
        found.update(self._searched(most) if self.terms else self._listed(most))
        return sorted(found, reverse=True)[:most]

    def workspace_ids(self) -> set[int]:
        """Those that have runs of the sort."""
        unindexed = self._looked_up(Unindexed.objects.all()).values_list("its_workspace", flat=True).distinct()
        return {*unindexed, *Sort.objects.filter(self.sort).values_list("workspace_id", flat=True)}

    def _looked_up(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Those whose run matches."""
        run = self._matching(Run.objects.filter(pk=OuterRef("id"))).order_by().values("workspace_id")
        rows = rows.annotate(its_workspace=Subquery(run))
        return rows.filter(self._in_range(), its_workspace__isnull=False)

    def _listed(self, most: int) -> list[UUID]:
        """Once one sort has enough entries, nothing older than the last of those can be among the newest."""
        sorts, entries = Sort.objects.filter(self.sort), Entry.objects.filter(self.single)
        of_one = entries.filter(self._in_range(), sort=OuterRef("pk")).order_by("-id").values("id")
        floor = max(filter(None, sorts.values_list(Subquery(of_one[most - 1 : most]), flat=True)), default=None)
        return _sorting(entries.filter(self._in_range(floor), _OneOf(F("sort"), Subquery(sorts.values("pk")))), most)

    def _searched(self, most: int) -> list[UUID]:
        """Few runs are simply read, a common word is soon met among the newest, and a rare one is looked up."""
        sorts = Sort.objects.filter(self.sort).values("pk")
        in_words = self._has_terms(lambda text: [Contains(_plain("words"), Lower(Value(text)))])
        of_sorts = Entry.objects.filter(self._in_range(), _OneOf(F("sort"), Subquery(sorts)))
        if not of_sorts[_FEW_ENTRIES:].exists():
            return _sorting(of_sorts.filter(self.single, in_words), most)
        entries = Entry.objects.alias(its_sort=_plain("sort")).filter(self.single, in_words, its_sort__in=sorts)
        ids = Entry.objects.filter(self._in_range()).order_by("-id").values_list("id", flat=True)
        recent = _walking(entries.filter(self._in_range(ids[most * _COMMON_IS_ONE_IN :].first())), most)
        if len(recent) == most:
            return recent
        narrowing = (trigrams.candidates(spellings_of(term)) for term in self.terms[:_TERMS_LOOKED_UP])
        if (candidates := next(filter(None, narrowing), None)) is None:
            return _walking(entries.filter(self._in_range()), most)
        entries = entries.alias(plain_id=_plain("id"))
        return _sorting(entries.filter(candidates, plain_id__gte=self.from_id, plain_id__lt=self.before_id), most)

    def _in_range(self, floor: UUID | None = None) -> Q:
        return Q(id__gte=floor or self.from_id, id__lt=self.before_id)

    def _matching(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        columns = "message", "external_execution_id", "given__json"
        mentions = self._has_terms(lambda text: [(f"{name}__icontains", text) for name in columns])
        called = Q(parent=self.parent_id) if self.parent_id else Q()
        return with_superseded(runs).filter(self.sort & self.single & called & mentions)

    def _has_terms(self, places: Callable[[str], list[Any]]) -> Q:
        """`places` gives a condition for each place that may hold a text."""
        each = ([place for text in spellings_of(term) for place in places(text)] for term in self.terms)
        return Q(*(Q(*conditions, _connector=Q.OR) for conditions in each))


class _OneOf(Lookup):
    """Looks up each of a query's values. Given IN, PostgreSQL may read the whole table instead."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        (left, before), (right, after) = compiler.compile(self.lhs), compiler.compile(self.rhs)
        return f"{left} IN {right}" if connection.vendor == "sqlite" else f"{left} = ANY(ARRAY{right})", (
            *before,
            *after,
        )


def _plain(name: str) -> Greatest:
    """The column's value, in a form for which the database uses no index."""
    return Greatest(name, name)


def _walking(rows: QuerySet[Any], most: int) -> list[UUID]:
    """Goes back from the newest until it has enough."""
    return list(rows.order_by("-id").values_list("id", flat=True)[:most])


def _sorting(rows: QuerySet[Any], most: int) -> list[UUID]:
    """Finds them all, and keeps the newest."""
    return list(rows.order_by(_plain("id").desc()).values_list("id", flat=True)[:most])
