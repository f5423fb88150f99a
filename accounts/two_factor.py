"""A second factor: an authenticator app, and recovery codes for when it is lost.

django-allauth makes, keeps and checks the codes. Its own limits live in a cache of one process, so guesses and used
codes are counted in the database instead.
"""

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, validate_totp_code
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.audit import record_about
from accounts.models import User
from accounts.throttle import code_attempt

WRONG_CODE = "That code is wrong, or has been used. Wait for your app’s next code and try again."
KEY_LOST = (
    "Your codes cannot be checked, because Circus no longer has the encryption key that they were set up under. "
    "Ask an admin to switch off your two-factor sign-in, then set it up again."
)
_CODES_VALID_AT_ONCE = 3


class Adapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        return _keys().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _keys().decrypt(encrypted_text).decode()
        except InvalidToken:
            raise ValidationError(KEY_LOST) from None


def _keys() -> MultiFernet:
    return MultiFernet(map(Fernet, settings.ENCRYPTION_KEYS()))


def _kept(user: User, kind: str) -> QuerySet[Authenticator]:
    found: QuerySet[Authenticator] = Authenticator.objects.filter(user=user, type=kind)
    return found


def is_on(user: User) -> bool:
    return _kept(user, Authenticator.Type.TOTP).exists()


def unused_recovery_codes(user: User) -> list[str]:
    kept = _kept(user, Authenticator.Type.RECOVERY_CODES)
    try:
        return [code for each in kept for code in RecoveryCodes(each).get_unused_codes()]
    except ValidationError:  # Those under a lost key are of no use.
        return []


@transaction.atomic
def switch_on(user: User, secret: str, code: str) -> list[str]:
    """The code proves that their app has the secret. Gives the recovery codes."""
    if is_on(user):
        raise ValidationError("Two-factor sign-in is on already. Reload the page.")
    if not validate_totp_code(secret, code := _digits(code)):
        raise ValidationError(WRONG_CODE)
    _use(TOTP.activate(user, secret).instance, code)
    record_about(user, user, "switched on two-factor sign-in")
    return renew_recovery_codes(user)


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    _kept(user, Authenticator.Type.RECOVERY_CODES).delete()
    RecoveryCodes.activate(user)
    return unused_recovery_codes(user)


@transaction.atomic
def switch_off(user: User, by: User | str) -> None:
    if Authenticator.objects.filter(user=user).delete()[0]:
        record_about(user, by, "switched off two-factor sign-in" + ("" if by == user else " for"))


def check_code(request: HttpRequest, user: User, code: str) -> None:
    """Takes a code from the app or a recovery code, each once."""
    with code_attempt(request, user):
        if not _takes(user, _digits(code)):
            raise ValidationError(WRONG_CODE)


@transaction.atomic
def _takes(user: User, code: str) -> bool:
    for app in _kept(user, Authenticator.Type.TOTP).select_for_update():
        if code not in app.data.get("used", ()) and validate_totp_code(Adapter().decrypt(app.data["secret"]), code):
            _use(app, code)
            return True
    if any(RecoveryCodes(each).validate_code(code) for each in _kept(user, Authenticator.Type.RECOVERY_CODES)):
        record_about(user, user, "used a recovery code")
        return True
    return False


def _use(app: Authenticator, code: str) -> None:
    app.data["used"] = [*app.data.get("used", ()), code][-_CODES_VALID_AT_ONCE:]
    app.save()


def _digits(code: str) -> str:
    return "".join(filter("0123456789".__contains__, code))
