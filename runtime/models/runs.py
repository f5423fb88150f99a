from django.conf import settings
from django.db import models
from django.db.models import Q

from accounts.models import Workspace
from runtime.columns import JsonText, new_run_id
from runtime.models.flows import Flow, Version


class Run(models.Model):
    """Written only by `runtime.store`. Every index is paid for by every run, so foreign keys have none of their own."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        SUCCESS = "success"
        FAILURE = "failure"
        FAILED_TRANSIENT = "failed_transient", "Failed for now"
        CANCELLED = "cancelled"

    class Trigger(models.TextChoices):
        MANUAL = "manual"
        API = "api", "API"
        WEBHOOK = "webhook"
        SCHEDULE = "schedule"
        FORM = "form"
        MAILBOX = "mailbox"
        SUB_FLOW = "sub_flow"
        RETRY = "retry"

    id = models.UUIDField(primary_key=True, default=new_run_id, editable=False)
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="runs", db_index=False)
    flow = models.ForeignKey(Flow, models.CASCADE, related_name="runs", db_index=False)
    version = models.ForeignKey(Version, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    is_test = models.BooleanField(default=False)
    trigger = models.CharField(max_length=20, choices=Trigger)
    started_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    external_execution_id = models.CharField(max_length=200, null=True)  # noqa: DJ001
    session_key = models.CharField(max_length=200, null=True)  # noqa: DJ001
    idempotency_digest = models.CharField(max_length=32, null=True)  # noqa: DJ001
    parent = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="children", db_index=False, db_constraint=False
    )
    parent_step = models.BigIntegerField(null=True)
    retry_of = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    first_try_id = models.UUIDField(null=True, help_text="On a retry, the run that all its tries began with.")
    created_at = models.DateTimeField()

    status = models.CharField(max_length=20, choices=Status)
    node_executions = models.BigIntegerField(db_default=0)
    cost = models.DecimalField(max_digits=24, decimal_places=8, db_default=0)
    active_seconds = models.FloatField(db_default=0, help_text="What counts toward the time limit.")
    unsure_calls = JsonText(null=True)
    waiting_for = models.TextField(db_default="")

    is_held = models.BooleanField(db_default=False, help_text="Queued until its flow has fewer runs going.")
    lease = models.IntegerField(db_default=0, help_text="Rises at every claim. A write under an older one is refused.")
    due_at = models.FloatField(null=True, help_text="Unix time at which the reconciler steps in.")
    lost_workers = models.SmallIntegerField(db_default=0, help_text="Since its last progress.")
    last_seq = models.BigIntegerField(db_default=0)

    ended_at = models.DateTimeField(null=True)
    code = models.CharField(max_length=40, null=True)  # noqa: DJ001
    ended_by = models.CharField(max_length=20, null=True)  # noqa: DJ001
    node_id = models.CharField(max_length=200, null=True)  # noqa: DJ001
    message = models.TextField(db_default="")
    packed_output = models.BinaryField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["flow", "idempotency_digest"],
                condition=Q(idempotency_digest__isnull=False),
                name="one_run_an_idempotency_key",
            )
        ]
        indexes = [
            models.Index(fields=["flow", "id"], name="runs_of_flow"),
            models.Index(fields=["flow", "is_held", "id"], condition=Q(ended_at__isnull=True), name="open_runs"),
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="due_runs"),
            models.Index(fields=["parent", "parent_step"], condition=Q(parent__isnull=False), name="child_runs"),
            models.Index(fields=["first_try_id"], condition=Q(first_try_id__isnull=False), name="retries"),
        ]

    def __str__(self) -> str:
        return f"Run {self.id}"

    @property
    def retryable(self) -> bool:
        return self.status == self.Status.FAILED_TRANSIENT


class RunInput(models.Model):
    """Apart from the run, whose row is rewritten at every commit. Plain text, so that it can be searched."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="given")
    json = models.TextField()
    context = JsonText()

    def __str__(self) -> str:
        return f"Input of {self.run_id}"


class JournalChunk(models.Model):
    """See `runtime.engine.chunks`. Both parts are compressed with Zstandard."""

    pk = models.CompositePrimaryKey("run_id", "last_seq")
    run = models.ForeignKey(Run, models.CASCADE, related_name="chunks", db_index=False)
    last_seq = models.BigIntegerField()
    events = models.BinaryField()
    body = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"Journal of {self.run_id} up to {self.last_seq}"


class Signal(models.Model):
    """A result for one of a run's steps, kept until the run's journal has it."""

    pk = models.CompositePrimaryKey("run_id", "step")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    step = models.BigIntegerField()
    answer = JsonText(help_text="Either {value} or {error}.")

    def __str__(self) -> str:
        return f"Result for step {self.step} of {self.run_id}"


class TabEntry(models.Model):
    """What one process has carried out of an open run and its sub flows. See `runtime.store.tabs`."""

    pk = models.CompositePrimaryKey("run_id", "writer")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    writer = models.BigIntegerField()
    executions = models.BigIntegerField()
    cost = models.DecimalField(max_digits=24, decimal_places=8)

    def __str__(self) -> str:
        return f"Use under {self.run_id}"
