"""Making people and admins, and shutting people out."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.audit import record_about
from accounts.models import Invitation, People, Role, User, Workspace


@transaction.atomic
def ensure_person(email: str, *, admin: bool) -> User:
    """A new person has no password, and comes in by a link or a token."""
    user, _ = User.objects.get_or_create(
        email=People.normalize_email(email), defaults={"password": make_password(None)}
    )
    if admin:
        make_admin(user)
    return user


def make_admin(user: User) -> None:
    user.is_superuser = True
    user.save()
    if not user.memberships.exists():
        owner = user.name or user.email.partition("@")[0]
        workspace = Workspace.objects.create(name=f"{owner[:100]}’s workspace")
        user.memberships.create(workspace=workspace, role=Role.OWNER)


@transaction.atomic
def deactivate(user: User, by: str) -> None:
    """Their ways in are destroyed, so that making them active again does not revive those on a lost laptop."""
    User.objects.filter(pk=user.pk).update(is_active=False, last_deactivated_at=timezone.now())
    user.tokens.all().delete()
    user.links.all().delete()
    Invitation.objects.filter(Q(invited_by=user) | Q(email=user.email)).delete()
    sessions = [each.pk for each in Session.objects.iterator() if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=sessions).delete()
    record_about(user, by, "deactivated")
