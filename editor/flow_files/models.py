from django.db import models

from runtime.models import Flow


class Filed(models.Model):
    """What a flow's draft was when it last came from a file or went into one."""

    flow = models.OneToOneField(Flow, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64)
    file_digests = models.JSONField(default=list, help_text="Of its latest files, which may be in several folders.")

    def __str__(self) -> str:
        return f"File of {self.flow_id}"
