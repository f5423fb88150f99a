from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Workspace
from runtime.columns import JsonText
from runtime.engine.values import Value
from runtime.models import Run


class Approval(models.Model):
    """A question put to people. Whoever decides it locks its run first, as the run's own commits do."""

    class Decision(models.TextChoices):
        APPROVED = "approved"
        REJECTED = "rejected"
        TIMED_OUT = "timed_out"
        WITHDRAWN = "withdrawn"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    node_id = models.CharField(max_length=200)
    copy_of = models.BigIntegerField(null=True, help_text="In a retry by release 0.1.0, the request that this copies.")
    waiting_step = models.BigIntegerField(null=True)

    question = models.TextField()
    details = JsonText(help_text="Each has a label, and a text or a file.")
    fields = JsonText()
    role = models.CharField(max_length=16, blank=True, help_text="Members with this role or a higher one may answer.")
    starter = models.CharField(
        max_length=254,
        db_default="",
        help_text="Who started the run. The role skips them while another can answer.",
    )
    sender = models.CharField(
        max_length=254,
        db_default="",
        help_text="Whose form the starter ran again. The role skips them while a third can answer.",
    )
    asked_at = models.DateTimeField()
    reminded_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField()

    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    decided_at = models.DateTimeField(null=True)
    decided_by = models.CharField(max_length=254, blank=True, help_text="An address, which outlasts its account.")
    decider_name = models.CharField(max_length=150, blank=True)
    comment = models.TextField(blank=True)
    filled_in = JsonText(default=dict)

    class Meta:
        indexes = [models.Index(fields=["workspace", "due_at"], condition=Q(decision=""), name="open_approvals")]

    def __str__(self) -> str:
        return self.question

    @property
    def is_open(self) -> bool:
        return not self.decision and self.run.ended_at is None and self.due_at > timezone.now()

    @property
    def is_answered(self) -> bool:
        return self.decision in {self.Decision.APPROVED, self.Decision.REJECTED}

    def result(self) -> dict[str, Value]:
        """What its step is told."""
        answer = self.decided_at and {
            "decision": self.decision,
            "by": self.decided_by or None,
            "name": self.decider_name or self.decided_by or None,
            "at": self.decided_at.isoformat(timespec="seconds"),
            "comment": self.comment,
            "fields": self.filled_in,
        }
        return {"id": self.pk, "askedAt": self.asked_at.timestamp(), "answer": answer}


class Addressee(models.Model):
    """Someone who was asked by name."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="addressees")
    email = models.CharField(max_length=500, db_index=True)
    is_guest = models.BooleanField(help_text="Not a member when asked. A member who leaves can no longer answer.")

    def __str__(self) -> str:
        return self.email
