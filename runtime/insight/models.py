"""What people say about runs, and the index that follows the runs.

The index is made by this app's later migrations. It is unmanaged, so that no backup moves it: it refills itself.
Triggers keep every run in exactly one of `Unindexed` and `Entry`. SQLite drops them when a migration remakes
runtime_run or runtime_runinput, so such a migration must make them again.
"""

from django.conf import settings
from django.db import models

from runtime.models import Flow, Run, Version


class Comment(models.Model):
    outlives_erasure = True

    run = models.ForeignKey(Run, models.CASCADE, related_name="comments")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Comment on {self.run_id}"


class Handling(models.Model):
    """Someone has dealt with this failure."""

    outlives_erasure = True

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="handling")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Handling of {self.run_id}"


class Unindexed(models.Model):
    """A run that is open, or that the indexer has not reached."""

    id = models.UUIDField(primary_key=True)

    class Meta:
        managed = False
        default_permissions = ()

    def __str__(self) -> str:
        return f"Unindexed run {self.id}"


class Sort(models.Model):
    """What many ended runs have in common, so that one index of entries serves every mix of filters.

    The fields are named as a run's, and one condition fits both. Two workers may each add the same sort.
    """

    workspace_id = models.BigIntegerField()
    flow = models.ForeignKey(Flow, models.CASCADE, related_name="+")
    version = models.ForeignKey(Version, models.DO_NOTHING, null=True, related_name="+", help_text="Null for a draft.")
    is_test = models.BooleanField()
    trigger = models.TextField()
    status = models.TextField()
    node_id = models.TextField(null=True)  # noqa: DJ001
    code = models.TextField(null=True)  # noqa: DJ001
    is_superseded = models.BooleanField(help_text="A later try has begun.")

    class Meta:
        managed = False
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.status} at {self.node_id}"


class Entry(models.Model):
    """An ended run."""

    id = models.UUIDField(primary_key=True)
    sort = models.ForeignKey(Sort, models.DO_NOTHING, related_name="+")
    created_at = models.DateTimeField()
    words = models.TextField(help_text="Its message, reference and input, in lower case.")
    is_long = models.BooleanField(help_text="Its input is not among the words, and is searched where it lies.")

    class Meta:
        managed = False
        default_permissions = ()

    def __str__(self) -> str:
        return f"Entry of {self.id}"
