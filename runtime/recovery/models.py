from django.conf import settings
from django.db import models
from django.db.models import Q

from accounts.models import Workspace
from runtime.columns import JsonText
from runtime.models import Flow, Run


class Batch(models.Model):
    """One thing to be done to many runs, in the name of the person who asked."""

    class Action(models.TextChoices):
        RETRY = "retry"
        CARRY_ON = "carry_on"
        CANCEL = "cancel"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    created_at = models.DateTimeField(auto_now_add=True)
    is_finished = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class BatchItem(models.Model):
    """Its state changes in the same commit as its run, so a restart neither skips it nor does it twice."""

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        DOUBTFUL = "doubtful"
        LEFT_OUT = "left_out"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, db_default=State.PENDING)
    reason = models.TextField(db_default="", help_text="Why it was left out.")
    doubts = JsonText(null=True, help_text="What may happen twice. On a pending item, what the person has accepted.")
    retry = models.ForeignKey(Run, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False)

    class Meta:
        indexes = [models.Index(fields=["batch", "state", "id"], name="items_of_batch")]

    def __str__(self) -> str:
        return f"{self.run_id} in batch {self.batch_id}"


class Failure(models.Model):
    """A failed run, and the alert that counts it. Of a run's tries, an alert keeps the last that it was told of."""

    outlives_erasure = True

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    alert = models.ForeignKey("Alert", models.CASCADE, null=True, related_name="+", help_text="Null until counted.")

    def __str__(self) -> str:
        return f"Failure of {self.run_id}"


class AlertRule(models.Model):
    """Where a workspace's or a flow's alerts go, and what counts as trouble for a flow."""

    class Failures(models.TextChoices):
        ALL = "all"
        UNPLANNED = "unplanned", "Not those that a Stop or Return declares"
        NONE = "none"

    workspace = models.OneToOneField(Workspace, models.CASCADE, null=True, related_name="+")
    flow = models.OneToOneField(Flow, models.CASCADE, null=True, related_name="+")
    is_inherited = models.BooleanField(default=True, help_text="The flow's alerts go where its workspace's do.")
    # Not foreign keys: alerts through a connection that is gone should be seen to fail, not quietly stop.
    mail_connection = models.UUIDField(null=True)
    mail_to = JsonText(default=list)
    chat_connection = models.UUIDField(null=True)
    failures = models.CharField(max_length=10, choices=Failures, default=Failures.ALL)
    expect_every_minutes = models.PositiveIntegerField(null=True)
    quiet_since = models.DateTimeField(null=True, help_text="The last run, which retention may since have deleted.")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(workspace__isnull=True) ^ Q(flow__isnull=True), name="alert_rule_of_workspace_or_flow"
            )
        ]

    def __str__(self) -> str:
        return f"Alerts of {self.flow or self.workspace}"


class Alert(models.Model):
    """One spell of trouble, however many runs it touches."""

    class Kind(models.TextChoices):
        FAILING = "failing"
        SILENT = "silent"
        MAILBOX = "mailbox"
        MISSED = "missed"

    flow = models.ForeignKey(Flow, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    node_id = models.CharField(max_length=200, default="")
    code = models.CharField(max_length=40, default="")
    cause = models.TextField(help_text="Without any run's data, so that erasing a run leaves none here.")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+", help_text="The last one that failed.")
    count = models.BigIntegerField(default=0)
    began_at = models.DateTimeField()
    last_at = models.DateTimeField()
    is_relapse = models.BooleanField(default=False)
    ended_at = models.DateTimeField(null=True, db_index=True)
    closed_by = models.CharField(max_length=254, default="", help_text="Empty if it ended by itself.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["flow", "kind", "node_id", "code"], condition=Q(ended_at=None), name="one_open_alert_a_cause"
            )
        ]

    def __str__(self) -> str:
        return f"Alert {self.pk}"


class Delivery(models.Model):
    """Written with the change to its alert. Whoever counts its `attempts` up makes that attempt."""

    class Channel(models.TextChoices):
        MAIL = "mail"
        CHAT = "chat"

    class State(models.TextChoices):
        PENDING = "pending"
        SENDING = "sending"
        SENT = "sent"
        FAILED = "failed"

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    is_all_clear = models.BooleanField()
    channel = models.CharField(max_length=10, choices=Channel)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.SmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True, help_text="Of the next attempt, or of giving one up.")
    error = models.TextField(default="")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
