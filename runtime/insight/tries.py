"""A run and its tries count as one, and the latest try stands for them all."""

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from runtime.models import Run


def with_superseded(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Lets the runs be filtered by `is_superseded`, which is true once a later try has begun."""
    later = Run.objects.filter(first_try_id=Coalesce(OuterRef("first_try_id"), OuterRef("id")), id__gt=OuterRef("id"))
    return runs.alias(is_superseded=Exists(later))


def latest_tries(runs: QuerySet[Run]) -> QuerySet[Run]:
    return with_superseded(runs).filter(is_superseded=False)  # type: ignore[misc]
