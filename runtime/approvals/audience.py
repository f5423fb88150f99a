"""Who may answer. It is judged at the time, so that leaving the workspace or losing a role takes effect at once."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import Membership, User
from accounts.rights import Right, workspaces_of
from runtime.approvals.models import Addressee, Approval

_RIGHT_OF_ROLE = {str(right.value[0]): right for right in Right}


def roles_of_members(workspace_id: int) -> dict[str, str]:
    members = Membership.objects.filter(workspace=workspace_id, user__is_active=True).order_by("user__email")
    return dict(members.values_list("user__email", "role"))


def audience(
    workspace_id: int, role: str, addressees: list[Addressee], starter: str = "", sender: str = ""
) -> list[str]:
    """The sender is asked before the starter, who could otherwise name a sender in order to be asked."""
    members = roles_of_members(workspace_id)
    guests = {person.email for person in addressees if person.is_guest}
    guests -= set(User.objects.filter(email__in=guests, is_active=False).values_list("email", flat=True))
    named = [person.email for person in addressees if person.email in members or person.email in guests]
    by_role = [email for email, held in members.items() if role and held in _RIGHT_OF_ROLE[role].value]
    others = [email for email in by_role if email != starter]
    return list(dict.fromkeys(named + [email for email in others if email != sender])) or others or by_role


def audience_of(approval: Approval) -> list[str]:
    addressees = list(approval.addressees.order_by("pk"))
    return audience(approval.workspace_id, approval.role, addressees, approval.starter, approval.sender)


def put_to(user: User) -> QuerySet[Approval]:
    """`audience` as a query. Only in the person's own workspaces: a guest answers by the mailed link."""
    colleagues = Membership.objects.filter(user__is_active=True).exclude(user=user)
    is_here = Exists(colleagues.filter(workspace=OuterRef("approval__workspace"), user__email=OuterRef("email")))
    is_guest = Q(is_guest=True) & ~Exists(User.objects.filter(email=OuterRef("email"), is_active=False))
    has_named = Exists(Addressee.objects.filter(is_guest | is_here, approval=OuterRef("pk")))
    asked = Q(pk__in=Addressee.objects.filter(email=user.email).values("approval"))
    for role, right in _RIGHT_OF_ROLE.items():
        others = colleagues.filter(workspace=OuterRef("workspace"), role__in=right.value)
        has_others = has_named | Exists(others.filter(~Q(user__email=OuterRef("starter"))))
        is_own = Q(starter=user.email) | Q(sender=user.email)
        asked |= Q(role=role, workspace__in=workspaces_of(user, right)) & ~(is_own & has_others)
    return Approval.objects.filter(asked, workspace__in=workspaces_of(user, Right.VIEW), copy_of=None)
