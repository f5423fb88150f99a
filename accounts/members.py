"""Workspaces and who is in them."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.audit import record
from accounts.models import Invitation, Membership, Role, User, Workspace

NEEDS_AN_OWNER = "A workspace needs an owner. Make someone else an owner first."


@transaction.atomic
def create_workspace(owner: User, name: str) -> Membership:
    workspace = Workspace.objects.create(name=name)
    record(owner, workspace.pk, "made the workspace", name)
    return owner.memberships.create(workspace=workspace, role=Role.OWNER)


@transaction.atomic
def set_role(member: Membership, role: str | None, by: User) -> None:
    """No role removes them. The workspace is locked, so that two owners cannot each step down for the other."""
    Workspace.objects.select_for_update(no_key=True).get(pk=member.workspace_id)
    if role != Role.OWNER and is_last_owner(member):
        raise ValidationError(NEEDS_AN_OWNER)
    if role is None:
        member.delete()
    else:
        Membership.objects.filter(pk=member.pk).update(role=role)
        member.role = role
    after_role_change(member, role, by)


def is_last_owner(member: Membership) -> bool:
    owners = Membership.objects.filter(workspace=member.workspace_id, role=Role.OWNER, user__is_active=True)
    return list(owners.values_list("pk", flat=True)) == [member.pk]


def owned_only_by(people: Collection[User]) -> QuerySet[Workspace]:
    """The workspaces that would have no active owner without these people."""
    owners = Membership.objects.filter(role=Role.OWNER)
    others = owners.filter(user__is_active=True).exclude(user__in=people)
    theirs = Workspace.objects.filter(pk__in=owners.filter(user__in=people).values("workspace"))
    return theirs.exclude(pk__in=others.values("workspace")).order_by("name")


def after_role_change(member: Membership, role: str | None, by: User | str) -> None:
    """Invitations go with the right to invite, and do not come back with it."""
    if role != Role.OWNER:
        Invitation.objects.filter(workspace=member.workspace_id, invited_by=member.user_id).delete()
    if role is None and by == member.user:
        record(by, member.workspace_id, "left the workspace")
    else:
        record(by, member.workspace_id, f"gave the role {role} to" if role else "removed", member.user)
