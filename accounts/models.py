from functools import cached_property
from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.utils import timezone


class People(BaseUserManager["User"]):
    @classmethod
    def normalize_email(cls, email: str | None) -> str:
        return (email or "").strip().lower()

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=self.normalize_email(username))


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField("active", default=True, help_text="Untick to stop their sessions and tokens.")
    created_at = models.DateTimeField(auto_now_add=True)
    last_deactivated_at = models.DateTimeField(null=True, editable=False)

    objects: ClassVar[People] = People()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        verbose_name = "person"
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.email

    @property
    def is_staff(self) -> bool:
        """Circus has one kind of admin."""
        return self.is_superuser

    @property
    def places(self) -> models.QuerySet["Membership"]:
        """Their memberships, in the order in which they joined."""
        return self.memberships.select_related("workspace").order_by("pk")

    @property
    def deactivation_mark(self) -> str:
        """Part of whatever lets them in without being stored, so that a deactivation ends that too for good."""
        return self.last_deactivated_at.isoformat() if self.last_deactivated_at else ""

    @cached_property
    def workspaces_acted_in(self) -> set[int]:
        """Where this request's rights were checked, and so whose audit trail it belongs in."""
        return set()

    def clean(self) -> None:
        super().clean()
        self.email = People.normalize_email(self.email)


class Workspace(models.Model):
    name = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    VIEWER = "viewer"
    OPERATOR = "operator"
    EDITOR = "editor"
    OWNER = "owner"


class Membership(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships", verbose_name="person")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.EDITOR)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "workspace"], name="one_role_in_a_workspace")]

    def __str__(self) -> str:
        return f"{self.user} in {self.workspace}"


class Token(models.Model):
    """An API token. Only its digest is kept, and its last characters, by which its owner can recognise it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    ends_with = models.CharField(max_length=4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name


class Link(models.Model):
    """A link that works once: it signs its person in or, if it has none, makes the first account."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link for {self.user or 'the first account'}"


class Attempt(models.Model):
    """A recent try at a password that was wrong, or is still being checked."""

    email = models.CharField(max_length=254, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.email} from {self.address}"


class Invitation(models.Model):
    """A link that lets one address into a workspace, once."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=16, choices=Role)
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.email} to {self.workspace}"


class AuditEntry(models.Model):
    """Something that somebody did. It keeps names as they were, and so outlasts whatever it is about."""

    at = models.DateTimeField(default=timezone.now)
    who = models.CharField(max_length=254)
    action = models.CharField(max_length=200)
    about = models.CharField(max_length=300, blank=True)
    details = models.CharField(max_length=300, blank=True)
    path = models.CharField("page", max_length=100, blank=True)
    times = models.PositiveIntegerField(default=1)
    workspace = models.ForeignKey(Workspace, models.SET_NULL, null=True, related_name="audit_entries", db_index=False)

    class Meta:
        verbose_name_plural = "audit trail"
        indexes = [models.Index(fields=["workspace", "id"], name="audit_by_workspace")]

    def __str__(self) -> str:
        return f"{self.who} {self.action} {self.about}"
