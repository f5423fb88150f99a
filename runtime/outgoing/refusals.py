"""What well-known services mean when they refuse a request, and what to do about it."""

import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from runtime.engine.values import BadJson, Value, as_text, parse_json
from runtime.outgoing.http import Reply

RATE_LIMITED = "RATE_LIMITED"

_NEW_TOKEN = "put a new token into the connection"  # noqa: S105


@dataclass(frozen=True)
class Refusal:
    said: str
    """In the service's own words."""
    fix: str = ""
    wait_seconds: float | None = None
    """Set if it only asks for fewer requests: the least to wait, beside any Retry-After."""
    may_have_acted: bool = False


def _fields(value: Value) -> dict[str, Value]:
    return value if isinstance(value, dict) else {}


def _body(reply: Reply) -> dict[str, Value]:
    with suppress(BadJson):
        return _fields(parse_json(reply.body))
    return {}


def _listed(value: Value) -> list[dict[str, Value]]:
    return [_fields(member) for member in value] if isinstance(value, list) else []


def _fix_for(fixes: dict[str, str], said: str) -> str:
    return next((fix for words, fix in fixes.items() if words in said), "")


def _usual(reply: Reply, said: Value, fix: str, wait_seconds: float = 0) -> Refusal | None:
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        return Refusal(as_text(said), wait_seconds=wait_seconds)
    if reply.status == HTTPStatus.SERVICE_UNAVAILABLE:  # These services answer so when a request took too long, too.
        return Refusal(as_text(said) or HTTPStatus.SERVICE_UNAVAILABLE.phrase, may_have_acted=True)
    return Refusal(as_text(said), fix) if said and 400 <= reply.status < 500 else None


_SLACK_FIXES = {
    "channel_not_found": "check the channel's name, and for a private one invite the app to it",
    "not_in_channel": "invite the app to the channel, by writing /invite and its name there",
    "is_archived": "the channel is archived, so choose another",
    "users_not_found": "nobody in this Slack has that address",
    "msg_too_long": "shorten the message, or send it as a file",
    "message_not_found": "check the channel and the message's ID",
    **dict.fromkeys(["invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"], _NEW_TOKEN),
}
_SLACK_FAULTS = frozenset({"fatal_error", "internal_error", "request_timeout", "service_unavailable"})


def by_slack(reply: Reply) -> Refusal | None:
    """Slack answers 200 to most of what it refuses."""
    body = _body(reply)
    code = as_text(body.get("error"))
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS or code in {"ratelimited", "rate_limited"}:
        return Refusal(code, wait_seconds=0)
    if body.get("ok") is not False:
        return _usual(reply, "", "")
    if code == "missing_scope":
        needed = as_text(body.get("needed"))
        return Refusal(code, f"give the app the scope {needed} under “OAuth & Permissions”, and install it again")
    return Refusal(code, _SLACK_FIXES.get(code, ""), may_have_acted=code in _SLACK_FAULTS)


_TELEGRAM_FIXES = {
    "chat not found": "check the chat's ID; a person must write to the bot first, and a group must add it",
    "blocked by the user": "that person has blocked the bot",
    "initiate conversation": "that person must write to the bot first",
    "not a member": "add the bot to the chat",
    "kicked": "add the bot to the chat again",
    "too long": "shorten the text, or send it as a file",
    "webhook is active": "another program receives this bot's messages, so look for the chat there",
}


def by_telegram(reply: Reply) -> Refusal | None:
    if reply.status < HTTPStatus.BAD_REQUEST:
        return None
    body = _body(reply)
    said, hints = as_text(body.get("description")), _fields(body.get("parameters"))
    if moved := hints.get("migrate_to_chat_id"):
        return Refusal(said, f"the chat's ID is now {as_text(moved)}")
    # The token is a part of the path, so a wrong one may be answered with 404.
    is_token = reply.status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND}
    seconds = hints["retry_after"] if type(hints.get("retry_after")) is int else 0
    return _usual(reply, said, _NEW_TOKEN if is_token else _fix_for(_TELEGRAM_FIXES, said), seconds)


_AIRTABLE_FIXES = {
    "AUTHENTICATION_REQUIRED": _NEW_TOKEN,
    "UNAUTHORIZED": _NEW_TOKEN,
    "UNKNOWN_FIELD_NAME": "spell it as the table does, or leave that field out",
    "INVALID_MULTIPLE_CHOICE_OPTIONS": "add the option in Airtable, or switch on “Convert values”",
    "INVALID_VALUE_FOR_COLUMN": "change the value or switch on “Convert values”, and leave computed fields out",
    "INVALID_FILTER_BY_FORMULA": "check the names of the fields to look in",
    "NOT_FOUND": "check the base and the table, and that the token has access to that base",
    "INVALID_PERMISSIONS": "give the token access to this base, with the scopes to read and write records",
}
_AIRTABLE_PENALTY_SECONDS = 30


def by_airtable(reply: Reply) -> Refusal | None:
    if reply.status < HTTPStatus.BAD_REQUEST:
        return None
    if b"PUBLIC_API_BILLING_LIMIT_EXCEEDED" in reply.body:
        return Refusal("the plan's requests for this month are used up", "wait for the next month, or change the plan")
    error = _body(reply).get("error")
    code = as_text(_fields(error).get("type") or error)
    said = _fields(error).get("message") or code
    return _usual(reply, said, _fix_for(_AIRTABLE_FIXES, code), _AIRTABLE_PENALTY_SECONDS)


_NOTION_FIXES = {
    "unauthorized": _NEW_TOKEN,
    "object_not_found": "open it in Notion, and add your connection under ••• and “Connections”",
    "restricted_resource": "give the connection more capabilities in Notion",
}
_NOTION_OVERLOADED = 529


def by_notion(reply: Reply) -> Refusal | None:
    """A query's last page looks like any other when Notion cuts the result short."""
    if b"incomplete_reason" in reply.body and _fields(_body(reply).get("request_status")).get("type") == "incomplete":
        return Refusal("the result is incomplete", "it gives at most 10,000 rows, so ask for fewer")
    if reply.status < HTTPStatus.BAD_REQUEST:
        return None
    body = _body(reply)
    code, said = as_text(body.get("code")), as_text(body.get("message"))
    if reply.status == _NOTION_OVERLOADED or code == "conflict_error":
        return Refusal(said, wait_seconds=0)
    return _usual(reply, said, _NOTION_FIXES.get(code, ""))


_GITHUB_FIXES = {
    401: _NEW_TOKEN,
    403: "give the token the permission for this, in this repository",
    404: "check the repository's name and any number, and that the token has access to the repository",
    410: "check that the repository has issues switched on",
}
_GITHUB_PENALTY_SECONDS = 60


def by_github(reply: Reply) -> Refusal | None:
    if reply.status < HTTPStatus.BAD_REQUEST:
        return None
    body, headers = _body(reply), reply.headers
    said = as_text(body.get("message"))
    if reply.status in {HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS}:
        if "retry-after" in headers:
            return Refusal(said, wait_seconds=0)
        if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
            return Refusal(said, wait_seconds=max(int(reset[:12]) - int(time.time()), 0) + 1)
        if "rate limit" in said.lower():
            return Refusal(said, wait_seconds=_GITHUB_PENALTY_SECONDS)
    mistakes = [
        as_text(each.get("message") or f"{each.get('field')} is {each.get('code')}")
        for each in _listed(body.get("errors"))
        if each
    ]
    return _usual(reply, ": ".join([said, *mistakes]), _GITHUB_FIXES.get(reply.status, ""), _GITHUB_PENALTY_SECONDS)


_SIGN_IN_AGAIN = "sign in again on the Connections page, and allow all that Circus asks for"
_GOOGLE_FIXES = {
    **dict.fromkeys(["SERVICE_DISABLED", "accessNotConfigured"], "enable this API in the Google Cloud project"),
    **dict.fromkeys(["ACCESS_TOKEN_SCOPE_INSUFFICIENT", "insufficientPermissions"], _SIGN_IN_AGAIN),
    "dailyLimitExceeded": "try again tomorrow, or raise the quota in the Google Cloud project",
    "storageQuotaExceeded": "free some storage in that Google account",
    "exportSizeLimitExceeded": "Google converts only documents of up to 10 MB",
    **dict.fromkeys(
        ["quotaExceeded", "sharingRateLimitExceeded"], "the account did this too often, so try again later"
    ),
    "forbiddenForNonOrganizer": "only the event's organizer may change that",
}
_GOOGLE_FIXES_BY_STATUS = {
    401: _SIGN_IN_AGAIN,
    403: "share it with the Google account that is signed in to the connection",
    404: "check its link or ID, and that the Google account that is signed in can open it",
}
_GOOGLE_RATES = frozenset({"rateLimitExceeded", "userRateLimitExceeded"})


def by_google(reply: Reply) -> Refusal | None:
    """Older APIs give their reasons under `errors`, and newer ones under `details`."""
    if reply.status < HTTPStatus.BAD_REQUEST:
        listed = _body(reply) if b'"incompleteSearch"' in reply.body else {}
        if listed.get("kind") == "drive#fileList" and listed.get("incompleteSearch"):
            return Refusal("the search is incomplete", "not every drive could be searched, so name a folder")
        return None
    error = _fields(_body(reply).get("error"))
    reasons = [as_text(each.get("reason")) for name in ("errors", "details") for each in _listed(error.get(name))]
    if _GOOGLE_RATES.intersection(reasons):
        return Refusal(as_text(error.get("message")), wait_seconds=0)
    fix = _fix_for(_GOOGLE_FIXES, " ".join(reasons)) or _GOOGLE_FIXES_BY_STATUS.get(reply.status, "")
    return _usual(reply, error.get("message"), fix)
