"""Which runs a query string means, for the list, its export and whatever acts on it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django_filters import rest_framework as filters
from django_filters.utils import translate_validation

from runtime.insight.finding import FAILURES, OPEN, Wanted
from runtime.insight.models import Handling
from runtime.insight.terms import terms_of
from runtime.models import Run
from runtime.recovery.models import Failure

_COLUMNS = {
    "workspace": "workspace_id",
    "flow": "flow_id",
    "test": "is_test",
    "trigger": "trigger",
    "version": "version__number",
    "ending": "node_id",
}


def check_year(moment: datetime) -> None:
    if not 1970 <= moment.year < 3000:
        raise ValidationError("Choose a time between the years 1970 and 2999.")


class _Statuses(filters.BaseInFilter, filters.ChoiceFilter):  # type: ignore[misc]
    pass


class RunFilter(filters.FilterSet):  # type: ignore[misc]
    search = filters.CharFilter(
        max_length=500,
        help_text="Words, or phrases in quotes, all in its message, input or external execution id.",
    )
    status = _Statuses(
        choices=[*Run.Status.choices, ("open", "Not yet ended")],
        help_text="One or more, with commas; `open` for all not yet ended.",
    )
    workspace = filters.NumberFilter(min_value=1, max_value=2**31 - 1, decimal_places=0)
    flow = filters.UUIDFilter()
    parent = filters.UUIDFilter()
    test = filters.BooleanFilter()
    trigger = filters.ChoiceFilter(choices=Run.Trigger.choices)
    version = filters.NumberFilter(min_value=1, max_value=2**31 - 1, decimal_places=0, help_text="Its number.")
    ending = filters.CharFilter(strip=False, help_text="The id of the node at which the run ended.")
    atNode = filters.BooleanFilter(help_text="Whether it ended at a node at all.")  # noqa: N815
    code = filters.CharFilter(help_text="The ending's code, or `none`.")
    since = filters.IsoDateTimeFilter(validators=[check_year], help_text="Begun at this time or later.")
    until = filters.IsoDateTimeFilter(validators=[check_year], help_text="Begun before this time.")
    handled = filters.BooleanFilter(help_text="Only failures with no later try: those marked as handled, or the rest.")
    tries = filters.ChoiceFilter(
        choices=[("all", "Every try"), ("latest", "Only the latest try of each run")], help_text="`all` unless given."
    )
    alert = filters.NumberFilter(min_value=1, max_value=2**62, decimal_places=0, help_text="Counted by this alert.")

    def filter_queryset(self, queryset: QuerySet[Run]) -> QuerySet[Run]:
        return _wanted(self.form.cleaned_data).among(queryset)


def wanted(parameters: Mapping[str, Any], workspace_ids: Iterable[int]) -> Wanted:
    """Raises DRF's ValidationError for a parameter that makes no sense."""
    checked = RunFilter(parameters, Run.objects.none())
    if not checked.is_valid():
        raise translate_validation(checked.errors)
    anywhere = _wanted(checked.form.cleaned_data)
    return replace(anywhere, sort=anywhere.sort & Q(workspace_id__in=list(workspace_ids)))


def runs_matching(parameters: Mapping[str, Any], workspace_ids: Iterable[int]) -> QuerySet[Run]:
    return wanted(parameters, workspace_ids).among(Run.objects.all())


def _wanted(cleaned: dict[str, Any]) -> Wanted:
    sort, single = Q(), Q()
    takes_latest = cleaned.get("tries") == "latest" or cleaned.get("handled") is not None
    if takes_latest:
        sort &= Q(is_superseded=False)
    for name, value in cleaned.items():
        match name:
            case _ if value in (None, "", []):
                pass
            case "status":
                sort &= Q(status__in=[*value, *(OPEN if "open" in value else ())])
            case "atNode":
                sort &= Q(node_id__isnull=not value)
            case "code":
                sort &= Q(code=None if value == "none" else value)
            case "handled":
                is_handled = Q(Exists(Handling.objects.filter(run=OuterRef("id"))))
                sort &= Q(status__in=FAILURES)
                single &= is_handled if value else ~is_handled
            case "trigger" if takes_latest:  # The try stands for its run, and so for how that began.
                began_so = Q(trigger=value) | Exists(Run.objects.filter(pk=OuterRef("first_try_id"), trigger=value))
                sort &= Q(trigger__in=[value, Run.Trigger.RETRY])
                single &= Q(Exists(Run.objects.filter(began_so, pk=OuterRef("id"))))
            case "alert":
                single &= Q(Exists(Failure.objects.filter(run=OuterRef("id"), alert=int(value))))
            case _ if name in _COLUMNS:
                sort &= Q((_COLUMNS[name], value))
    at_any_time = Wanted(sort, single, tuple(terms_of(cleaned.get("search", ""))), cleaned.get("parent"))
    return at_any_time.begun(cleaned.get("since"), cleaned.get("until"))
