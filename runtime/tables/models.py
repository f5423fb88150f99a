import uuid
from functools import cached_property
from typing import TypeVar

from django.db import models
from django.utils import timezone

from accounts.models import Workspace
from runtime.columns import JsonText
from runtime.models import Run

_Model = TypeVar("_Model", bound=models.Model)


class _NotDeleted(models.Manager[_Model]):
    """Leaves out what has been deleted, and is only kept until its rows are swept away."""

    def get_queryset(self) -> models.QuerySet[_Model]:
        return super().get_queryset().filter(is_deleted=False)


class Table(models.Model):
    """Whoever changes its columns or rows holds the lock on this row, so changes to one table happen in turn."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="tables", editable=False)
    name = models.CharField(max_length=200)
    row_count = models.PositiveIntegerField(default=0, editable=False)
    revision = models.PositiveBigIntegerField(default=1, editable=False, help_text="Rises at every change.")
    updated_at = models.DateTimeField(auto_now=True)
    is_deleted = models.BooleanField(default=False, db_default=False, editable=False)
    swept_through = models.BigIntegerField(
        null=True, editable=False, help_text="Rows after this id may hold cells of a former type or a deleted column."
    )
    sweep_due_at = models.FloatField(null=True, editable=False, help_text="When a worker takes the sweep over.")

    objects = _NotDeleted()
    with_deleted = models.Manager()  # noqa: DJ012 (ruff takes it for a field)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def listed_columns(self) -> list["Column"]:
        return list(self.columns.all())

    def note_change(self, rows_added: int = 0) -> None:
        self.row_count += rows_added
        self.revision += 1
        self.save()


class Column(models.Model):
    class Type(models.TextChoices):
        TEXT = "text"
        NUMBER = "number"
        BOOLEAN = "boolean", "Yes or no"
        DATE = "date"

    table = models.ForeignKey(Table, models.CASCADE, related_name="columns")
    name = models.CharField(max_length=100)
    type = models.CharField(max_length=10, choices=Type, default=Type.TEXT)
    is_indexed = models.BooleanField(default=False, help_text="From the first time that a flow looks rows up by it.")
    indexed_through = models.BigIntegerField(null=True, help_text="While the index is being made, the last row's id.")
    former_names = JsonText(default=list, help_text="Oldest first, each with the Unix time at which it was given up.")
    next_type = models.CharField(max_length=10, blank=True, help_text="While the cells are checked for a new type.")
    next_type_since = models.PositiveBigIntegerField(null=True, help_text="The table's revision when that began.")
    is_deleted = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects = _NotDeleted()
    with_deleted = models.Manager()  # noqa: DJ012 (ruff takes it for a field)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_whole_index(self) -> bool:
        return self.is_indexed and self.indexed_through is None

    @cached_property
    def slot(self) -> str:
        """Its key in a row's cells, which outlasts any renaming."""
        return str(self.pk)


class Row(models.Model):
    table = models.ForeignKey(Table, models.CASCADE, related_name="rows", db_index=False)
    cells = JsonText(help_text="By the column's id. Empty ones are left out.")
    words = models.TextField(help_text="The cells as case-folded text, for the grid's search.")

    class Meta:
        indexes = [models.Index(fields=["table", "id"], name="rows_of_table")]

    def __str__(self) -> str:
        return f"Row {self.pk}"


class IndexEntry(models.Model):
    """One for every row of an indexed column. Neither database can index inside `cells` without rounding numbers."""

    pk = models.CompositePrimaryKey("column_id", "digest", "row_id")
    column = models.ForeignKey(Column, models.CASCADE, related_name="+", db_index=False)
    digest = models.BigIntegerField()
    row_id = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Row {self.row_id} by {self.column_id}"


class Batch(models.Model):
    """A change to many rows that has not been applied to its end yet."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="batches")
    kind = models.CharField(max_length=20)
    options = JsonText(null=True)
    run_id = models.UUIDField(null=True, help_text="The run that waits for the result. The batch does not end with it.")
    step = models.BigIntegerField()
    is_checked = models.BooleanField(default=False)
    result = JsonText(null=True)
    due_at = models.FloatField(help_text="Unix time at which a worker takes it over.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class BatchPart(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="parts")
    packed = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Part {self.pk}"


class TrialChange(models.Model):
    """The rows that one step of a test run would have changed and added."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", help_text="The outermost.")
    table = models.ForeignKey(Table, models.CASCADE, related_name="+")
    made_by = models.CharField(max_length=60, help_text="The run and its step.")
    packed = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.made_by
