from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from rest_framework import serializers

from accounts.models import Membership, Token, User
from accounts.passwords import is_resetting, needs_current_password
from accounts.rights import may_found, rights_of
from accounts.tokens import MOST_DAYS


class WorkspaceRoleSerializer(serializers.ModelSerializer[Membership]):
    id = serializers.IntegerField(source="workspace_id")
    name = serializers.CharField(source="workspace.name")
    rights = serializers.SerializerMethodField(help_text="Of `view`, `run`, `edit` and `own`.")

    class Meta:
        model = Membership
        fields = ["id", "name", "role", "rights"]

    def get_rights(self, member: Membership) -> list[str]:
        return [right.name.lower() for right in rights_of(member.role)]


class MeSerializer(serializers.ModelSerializer[User]):
    admin = serializers.BooleanField(source="is_superuser", read_only=True)
    workspaces = WorkspaceRoleSerializer(source="places", many=True, read_only=True)
    needsCurrentPassword = serializers.SerializerMethodField("needs_password")
    resetsPassword = serializers.SerializerMethodField(
        "resets_password", help_text="You came by a link, so a new password also revokes your API tokens."
    )
    mayMakeWorkspace = serializers.SerializerMethodField("may_make_workspace")
    signOn = serializers.SerializerMethodField("sign_on")

    class Meta:
        model = User
        fields = [
            "email",
            "name",
            "admin",
            "workspaces",
            "needsCurrentPassword",
            "resetsPassword",
            "mayMakeWorkspace",
            "signOn",
        ]
        read_only_fields = ["email"]

    def needs_password(self, user: User) -> bool:
        return needs_current_password(self.context["request"], user)

    def resets_password(self, user: User) -> bool:
        return is_resetting(self.context["request"], user)

    def may_make_workspace(self, user: User) -> bool:
        return may_found(user)

    def sign_on(self, user: User) -> dict[str, Any] | None:
        if not settings.SIGN_ON_NAME:
            return None
        is_connected = SocialAccount.objects.filter(user=user, provider=settings.SIGN_ON_ID).exists()
        return {"name": settings.SIGN_ON_NAME, "connected": is_connected}


class ProofSerializer(serializers.Serializer[Any]):
    currentPassword = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    code = serializers.CharField(default="", allow_blank=True, max_length=100)


class PasswordSerializer(serializers.Serializer[Any]):
    currentPassword = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    newPassword = serializers.CharField(trim_whitespace=False, max_length=1000)


class TokenSerializer(serializers.ModelSerializer[Token]):
    endsWith = serializers.CharField(source="ends_with", read_only=True)
    createdAt = serializers.DateTimeField(source="created_at", read_only=True)
    expiresAt = serializers.DateTimeField(source="expires_at", read_only=True, allow_null=True)
    lastUsedAt = serializers.DateTimeField(source="last_used_at", read_only=True, allow_null=True)

    class Meta:
        model = Token
        fields = ["id", "name", "endsWith", "createdAt", "expiresAt", "lastUsedAt"]


class NewTokenSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    lifetimeDays = serializers.IntegerField(
        min_value=1,
        max_value=MOST_DAYS,
        allow_null=True,
        default=None,
        write_only=True,
        help_text="Null never expires.",
    )
    id = serializers.IntegerField(read_only=True)
    token = serializers.CharField(read_only=True, help_text="Shown this once.")
