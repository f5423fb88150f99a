"""Switching one's own second factor on and off."""

from base64 import b64encode
from typing import Any

from allauth.mfa.totp.internal.auth import generate_totp_secret
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import two_factor
from accounts.api import InBrowser
from accounts.audit import record_about
from accounts.authentication import caller
from accounts.passwords import confirm_password
from accounts.serializers import ProofSerializer

_BEGUN = "two_factor_secret"


@extend_schema(exclude=True)
class OwnSecondFactor(APIView):
    permission_classes = [InBrowser]

    def given(self, name: str) -> Any:
        body = ProofSerializer(data=self.request.data)
        body.is_valid(raise_exception=True)
        return body.validated_data[name]


class Setup(OwnSecondFactor):
    def post(self, request: Request) -> Response:
        """It takes the password, so that whoever finds a screen unlocked cannot shut its owner out."""
        user, adapter, secret = caller(request), two_factor.Adapter(), generate_totp_secret()
        confirm_password(request, user, self.given("currentPassword"))
        request.session[_BEGUN] = adapter.encrypt(secret)
        picture = b64encode(adapter.build_totp_svg(adapter.build_totp_url(user, secret)).encode()).decode()
        return Response({"secret": secret, "picture": f"data:image/svg+xml;base64,{picture}"})


class TwoFactor(OwnSecondFactor):
    def get(self, request: Request) -> Response:
        user = caller(request)
        return Response({"on": two_factor.is_on(user), "codesLeft": len(two_factor.unused_recovery_codes(user))})

    def post(self, request: Request) -> Response:
        if _BEGUN not in request.session:
            raise ValidationError("This set-up is over. Close it and begin again.")
        secret = two_factor.Adapter().decrypt(request.session[_BEGUN])
        codes = two_factor.switch_on(caller(request), secret, self.given("code"))
        del request.session[_BEGUN]
        return Response({"recoveryCodes": codes})


class NewRecoveryCodes(OwnSecondFactor):
    def post(self, request: Request) -> Response:
        two_factor.check_code(request, caller(request), self.given("code"))
        codes = two_factor.renew_recovery_codes(caller(request))
        record_about(caller(request), caller(request), "made new recovery codes")
        return Response({"recoveryCodes": codes})


class SwitchOff(OwnSecondFactor):
    def post(self, request: Request) -> Response:
        two_factor.check_code(request, caller(request), self.given("code"))
        two_factor.switch_off(caller(request), caller(request))
        return Response(status=204)
