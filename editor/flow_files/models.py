from django.db import models

from runtime.models import Flow


class Filed(models.Model):
    """What a flow's draft was when it last came from a file or went into one, and what its last files were.

    `digest` holds a short digest of each, end to end. There are several files, since a flow may go to several folders.
    """

    flow = models.OneToOneField(Flow, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"File of {self.flow_id}"
