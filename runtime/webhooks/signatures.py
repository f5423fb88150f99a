"""Checking that a call was signed with the flow's secret, in the way of the service that sends it."""

import base64
import hmac
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

from runtime.nodes.start.webhook import Signature
from runtime.webhooks.bodies import Refused

TOLERANCE_SECONDS = 300

_HEADERS = {
    "github": "X-Hub-Signature-256",
    "shopify": "X-Shopify-Hmac-Sha256",
    "slack": "X-Slack-Signature",
    "stripe": "Stripe-Signature",
    "standard": "Webhook-Signature",
}
_LABEL = re.compile(r"^[\w-]{1,12}[= ](?=[^=])")


@dataclass
class _Claim:
    signatures: list[str]
    """There are several while a sender is changing its secret."""
    before_body: str = ""
    signed_at: str | None = None


def _tagged(parts: list[str], tag: str) -> list[str]:
    return [part.strip().removeprefix(tag) for part in parts if part.strip().startswith(tag)]


def standard_header(headers: Mapping[str, str], name: str) -> str:
    """Svix, from which Standard Webhooks came, sends the same headers under its own name."""
    return headers.get(f"webhook-{name}" if "webhook-signature" in headers else f"svix-{name}", "")


def _claim(sender: str, value: str, headers: Mapping[str, str]) -> _Claim:
    match sender:
        case "stripe":
            at = "".join(_tagged(value.split(","), "t=")[:1])
            return _Claim(_tagged(value.split(","), "v1="), f"{at}.", at)
        case "slack":
            at = headers.get("x-slack-request-timestamp", "")
            return _Claim(_tagged([value], "v0="), f"v0:{at}:", at)
        case "standard":
            at = standard_header(headers, "timestamp")
            return _Claim(_tagged(value.split(), "v1,"), f"{standard_header(headers, 'id')}.{at}.", at)
    return _Claim([_LABEL.sub("", value.strip())])


def check_signature(signature: Signature, headers: Mapping[str, str], *bodies: bytes) -> None:
    """Raises Refused unless the signature is right for one of the bodies."""
    name = _HEADERS.get(signature.sender) or signature.header.strip()
    value = standard_header(headers, "signature") if signature.sender == "standard" else headers.get(name.lower())
    if not value:
        raise Refused(401, f"This webhook takes only signed calls, and the header {name} is missing.")
    claim = _claim(signature.sender, value, headers)
    algorithm = signature.algorithm if signature.sender == "other" else "sha256"
    macs = [hmac.digest(signature.key, claim.before_body.encode() + body, algorithm) for body in bodies]
    spellings = [way for mac in macs for way in (mac.hex().encode(), base64.b16encode(mac), base64.b64encode(mac))]
    if not any(hmac.compare_digest(right, given.encode()) for given in claim.signatures for right in spellings):
        raise Refused(401, f"The signature in {name} does not match. Check that both sides have the same secret.")
    if (at := claim.signed_at) is not None and not (
        re.fullmatch(r"[0-9]{1,12}", at) and abs(time.time() - int(at)) <= TOLERANCE_SECONDS
    ):
        raise Refused(401, f"The signature's time is more than {TOLERANCE_SECONDS // 60} minutes from this server's.")
