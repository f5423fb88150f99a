from typing import Any

from django.db import models
from django.db.models import Q

from runtime.columns import JsonText
from runtime.models import Flow, Run


def outlive_a_success(collector: Any, field: Any, rows: Any, using: str) -> None:
    """When a run is deleted, what it saw stays seen only if it succeeded, or could not give it back."""
    is_seen = Q(run__status=Run.Status.SUCCESS) | Q(stays=True)
    models.SET_NULL(collector, field, rows.filter(is_seen), using)
    models.CASCADE(collector, field, rows.exclude(is_seen), using)


class SeenRow(models.Model):
    """A row that "new since last run" has let through. Only a digest is kept."""

    flow = models.ForeignKey(Flow, models.CASCADE, related_name="+", db_index=False)
    shelf = models.CharField(max_length=32, help_text="A digest of the node's id and the name it remembers under.")
    key = models.CharField(max_length=32)
    run = models.ForeignKey(Run, outlive_a_success, null=True, related_name="+")
    stays = models.BooleanField(db_default=False, help_text="Its run failed, and only a retry of that run may have it.")
    begun_in = JsonText(null=True, help_text="The first tries of earlier runs that changed something for this row.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["flow", "shelf", "key"], name="seen_once")]

    def __str__(self) -> str:
        return self.key
