from django.db import models

from runtime.columns import JsonText
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.models import Flow


class Draft(models.Model):
    """The flow as it is being edited. Its secrets are always masks."""

    flow = models.OneToOneField(Flow, models.CASCADE, primary_key=True, related_name="draft")
    file = JsonText()
    revision = models.PositiveIntegerField(default=1)
    removed_labels = models.JSONField(default=dict)
    """Of the deleted nodes that formulas still read, by their ids."""

    def __str__(self) -> str:
        return f"Draft of {self.flow}"

    def read(self) -> FlowFile:
        return read_flow(self.file)
