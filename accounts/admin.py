from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.forms import BaseInlineFormSet
from django.http import HttpRequest, HttpResponse

from accounts import members, people, two_factor
from accounts.addresses import whole_address
from accounts.audit import record_about
from accounts.links import sign_in_path
from accounts.models import Membership, Role, Token, User, Workspace
from accounts.passwords import shut_out_earlier_holder
from accounts.throttle import lift_lockout

# allauth's own pages would show secrets, and change how people get in without a word to their owners.
admin.site.unregister([Group, EmailAddress, Authenticator, SocialAccount, SocialApp, SocialToken])


_REMOVALS = {Token: "revoked an API token of", SocialAccount: "disconnected single sign-on for"}


class KeepsAnOwner(BaseInlineFormSet):
    def clean(self) -> None:
        super().clean()
        if any(self.errors):
            return
        kept = [form.instance for form in self.forms if form not in self.deleted_forms and form.cleaned_data]
        owned = {member.workspace_id for member in kept if member.role == Role.OWNER and self._is_active(member.user)}
        if isinstance(self.instance, Workspace) and self.instance.pk is None and not owned:
            raise ValidationError("A workspace needs an owner. Choose an active person, and give them the role Owner.")
        for before in Membership.objects.filter(pk__in=[form.instance.pk for form in self.initial_forms]):
            if before.workspace_id not in owned and members.is_last_owner(before):
                raise ValidationError(members.NEEDS_AN_OWNER)

    def _is_active(self, person: User) -> bool:
        """On a person's own page, deactivating them is allowed: someone who has left must lose access at once."""
        return person.is_active or person is self.instance


class RecordsRoles(admin.ModelAdmin):
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        def memberships() -> dict[tuple[int, int], Membership]:
            return {(each.user_id, each.workspace_id): each for each in form.instance.memberships.all()}

        before = memberships()
        super().save_related(request, form, formsets, change)
        after = memberships()
        for place, member in after.items():
            if place not in before or before[place].role != member.role:
                members.after_role_change(member, member.role, str(request.user))
        for place in before.keys() - after.keys():
            members.after_role_change(before[place], None, str(request.user))


class SignOns(admin.TabularInline):
    model = SocialAccount
    verbose_name_plural = "single sign-on"
    fields = ["uid", "date_joined"]
    readonly_fields = ["uid", "date_joined"]
    max_num = 0


class Memberships(admin.StackedInline):
    model = Membership
    formset = KeepsAnOwner
    extra = 1
    fields = [("user", "workspace", "role")]
    autocomplete_fields = ["user", "workspace"]


class Tokens(admin.StackedInline):
    model = Token
    readonly_fields = ["name", "ends_with", "created_at", "expires_at", "last_used_at"]
    fields = [tuple(readonly_fields)]
    max_num = 0


@admin.register(User)
class PersonAdmin(RecordsRoles, UserAdmin):
    list_display = ["email", "name", "is_superuser", "is_active", "last_login"]
    list_filter = ["is_superuser", "is_active"]
    search_fields = ["email", "name"]
    ordering = ["email"]
    filter_horizontal = []
    readonly_fields = ["last_login", "created_at"]
    fieldsets = [(None, {"fields": ["email", "name", "password", "is_active", "is_superuser", *readonly_fields]})]
    add_fieldsets = [(None, {"fields": ["email", "name", "usable_password", "password1", "password2"]})]
    inlines = [Memberships, Tokens, SignOns]
    actions = ["make_sign_in_links", "switch_off_two_factor", "deactivate"]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        person, by = form.instance, str(request.user)
        for formset in formsets:
            if action := _REMOVALS.get(formset.model):
                for _ in formset.deleted_objects:
                    record_about(person, by, action)
        if change and "email" in form.changed_data:
            record_about(person, by, "changed the address of", f"It was {form.initial['email']}")
        if "is_superuser" in form.changed_data:
            record_about(person, by, "gave admin rights to" if person.is_superuser else "took admin rights from")
        if "is_active" in form.changed_data and person.is_active:
            record_about(person, by, "reactivated")
        elif "is_active" in form.changed_data:
            self._shut_out(request, person)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:  # noqa: A002
        before = self.get_object(request, id)
        response = super().user_change_password(request, id, form_url)
        if before is None or User.objects.filter(pk=before.pk, password=before.password).exists():
            return response
        lift_lockout(before)
        record_about(before, str(request.user), "changed the password of")
        if before != request.user and before.has_usable_password():
            shut_out_earlier_holder(before)
            messages.info(request, f"{before} is signed out everywhere and their tokens are revoked.")
        return response

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for person in queryset:
            record_about(person, str(request.user), "deleted the account of")
        return super().log_deletions(request, queryset)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """No admin can lock themselves out, so there is always one."""
        return [*self.readonly_fields, *(["is_active", "is_superuser"] if obj == request.user else [])]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Admin deletes nobody while there is a reason to list."""
        deleted, counts, lacking, protected = super().get_deleted_objects(objs, request)
        doomed = list(objs)
        reasons = ["You cannot delete yourself. Ask another admin."] if request.user in doomed else []
        reasons += [
            f"“{workspace}” would have no owner. Give it another under Workspaces first."
            for workspace in members.owned_only_by(doomed)
        ]
        return deleted, counts, lacking, [*reasons, *protected]

    @admin.action(description="Deactivate: end their sessions and tokens")
    def deactivate(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        for person in chosen.filter(is_active=True):
            if person == request.user:
                messages.error(request, "You cannot deactivate yourself. Ask another admin.")
            else:
                self._shut_out(request, person)

    def _shut_out(self, request: HttpRequest, person: User) -> None:
        people.deactivate(person, str(request.user))
        messages.info(request, f"{person} is signed out everywhere and their tokens are revoked. Their flows go on.")
        for workspace in members.owned_only_by([person]):
            messages.warning(request, f"{workspace} has no active owner now. Give it one under Workspaces.")

    @admin.action(description="Switch off their two-factor sign-in")
    def switch_off_two_factor(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        for person in chosen:
            two_factor.switch_off(person, str(request.user))
        messages.info(request, "They can sign in without a code, and set two-factor up again on their account page.")

    @admin.action(description="Make a link that signs them in once")
    def make_sign_in_links(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        for person in chosen.filter(is_active=True):
            record_about(person, str(request.user), "made a sign-in link for")
            messages.info(request, f"For {person}, valid for an hour: {whole_address(request, sign_in_path(person))}")


@admin.register(Workspace)
class WorkspaceAdmin(RecordsRoles):
    list_display = ["name", "created_at"]
    search_fields = ["name"]
    ordering = ["name"]
    inlines = [Memberships]
    # Admin's own deletion reads everything that a workspace holds, which may be a million runs.
    actions = None

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and not (obj.flows.exists() or obj.runs.exists())
