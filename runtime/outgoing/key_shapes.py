"""What keys look like, for the places where no name gives them away."""

import re

_SIGNS_OF_A_KEY = re.compile(r"[\w%+/=.~:@-]{16,4000}", re.ASCII)
_WELL_KNOWN = re.compile(
    r"(?:[rs]k[_-]|whsec_|xox[a-z]-|gh[opsu]_|github_pat_|glpat-|shp[a-z]{2}_|AIza|AKIA|SG\.|eyJ|(?:bot)?\d{6,}:)"
    r"(?=.*[\dA-Z])(?=.*[A-Za-z0-9]{10}).{16}"
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_RECORD_ID = re.compile(r"[a-z]{2,12}_[A-Za-z0-9]+")
# Words and numbers seldom change between letters and digits, or to a capital that begins no word.
_CHANGE = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d|(?<=[a-z])[A-Z](?![a-z]{2})")
_RUN = re.compile(r"(?!\d{10})[A-Za-z0-9]{10}")
_ESCAPE = re.compile("%..")
_SHORTEST = 20

_SAYS_KEY = re.compile(r"(key|token|auth|sig|signature|code|appid|user|pass|credentials?|licen[sc]e)$")
_SAYS_NO_KEY = re.compile(r"page|cursor|next|sort|sync|idempoten|dedup|partition|cache|match|etag|md5|digest|trace")
_SAYS_RECORD = re.compile(r"(id|tenant|account|organi[sz]ation|org|workspace|project|version)s?$")
_KINDS_OF_RECORD = re.compile(
    r"(album|artist|article|assignee|attachment|author|base|blob|block|board|branch|campaign|card|cart|categor(y|ie)"
    r"|channel|checksum|collection|comment|commit|compan(y|ie)|contact|conversation|customer|database|deal|doc|document"
    r"|email|entr(y|ie)|event|file|filename|folder|form|group|hash|head|image|invoice|issue|item|job|label|lead|list"
    r"|location|md|member|message|model|name|number|object|order|owner|parent|path|payment|playlist|post|price|product"
    r"|recipient|record|ref|reference|revision|row|sha|sheet|sku|slug|spreadsheet|table|tag|task|team|template|thread"
    r"|ticket|track|transaction|tree|video|zone|(coupon|discount|product|promo|tracking)code)s?"
)
_LAST_WORD = re.compile(r"[A-Z]?[a-z]+(?=[^A-Za-z]*$)|[A-Z]+(?=[^A-Za-z]*$)")
_HEXADECIMAL = re.compile(r"[0-9a-f]{32,}|[0-9A-F]{32,}")
_FILE_OR_MAIL = re.compile(r".*(?:\.(?:csv|docx?|jpe?g|json|pdf|png|txt|xlsx?|xml|zip)|@[a-z0-9.-]+\.[a-z]{2,})")
_PATH_SAYS_KEY = re.compile(
    r"hook|/services/T|(?<![a-z])(?:(?:api|access|auth)?(?:key|token|secret)|private|ping|trigger)s?(?![a-z])",
    re.IGNORECASE,
)
_LISTS_RECORDS = re.compile(r"[A-Za-z_-]+s")
_IN_A_REPOSITORY = re.compile(r"githubusercontent\.com/|/(?:blob|raw|tree)$")
_BEFORE_A_SHORT_KEY = re.compile(r"/hooks/catch/\d+$")  # Zapier's have six or seven characters.


def plain_name(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())


def is_random(text: str) -> bool:
    """It may be a key, or a record's ID."""
    if not _SIGNS_OF_A_KEY.fullmatch(text) or "://" in text:
        return False
    changes = len(_CHANGE.findall(plain := _ESCAPE.sub("-", text)))
    # The more separators a text has, the likelier it is an article's number or the like.
    is_jumbled = changes >= (3 if plain.isalnum() else 4 if _RUN.search(plain) else 8)
    return bool(_WELL_KNOWN.match(text) or _UUID.fullmatch(text) or (len(text) >= _SHORTEST and is_jumbled))


def looks_like_a_key(text: str) -> bool:
    """Random in a way that IDs seldom are: most are UUIDs or hexadecimal, or begin with their kind, as `cus_…` does."""
    if not is_random(text):
        return False
    has_both_cases = any(run not in (run.lower(), run.upper()) and _CHANGE.search(run) for run in _RUN.findall(text))
    return bool(_WELL_KNOWN.match(text)) or (has_both_cases and not _RECORD_ID.fullmatch(text))


def names_a_record(name: str) -> bool:
    return _SAYS_RECORD.search(plain_name(name)) is not None or _is_kind_of_record(name)


def _is_kind_of_record(name: str) -> bool:
    """Such as `folder`, `parents` or `orderRef`."""
    return any(map(_KINDS_OF_RECORD.fullmatch, map(plain_name, [name, *_LAST_WORD.findall(name[-40:])])))


def is_key_in_field(name: str, text: str) -> bool:
    """For a field or parameter whose name alone does not settle it."""
    if _SAYS_NO_KEY.search(word := plain_name(name)) or not is_random(text):
        return False
    if _WELL_KNOWN.match(text):
        return True
    if _FILE_OR_MAIL.fullmatch(text) or names_a_record(name) or (word.endswith("user") and _UUID.fullmatch(text)):
        return False
    return bool(_SAYS_KEY.search(word) or _HEXADECIMAL.fullmatch(text)) or looks_like_a_key(text)


def is_key_in_header(name: str, text: str) -> bool:
    """Few headers but keys are random."""
    token = text.strip().rpartition(" ")[2].strip('"')
    if _SAYS_NO_KEY.search(plain_name(name)):
        return False
    return looks_like_a_key(token) if names_a_record(name) else is_random(token)


def is_key_in_path(before: str, segment: str) -> bool:
    """`before` is the address up to the slash before the segment."""
    if _PATH_SAYS_KEY.search(before):
        return is_random(segment) or (segment.isalnum() and _BEFORE_A_SHORT_KEY.search(before) is not None)
    previous = before.rpartition("/")[2]
    # Google has /document/d/ID.
    if previous == "d" or names_a_record(previous) or _IN_A_REPOSITORY.search(before):
        return _WELL_KNOWN.match(segment) is not None
    if _LISTS_RECORDS.fullmatch(previous):
        return looks_like_a_key(segment)
    return is_random(segment) and not _UUID.search(segment)


def is_surely_key_in_path(before: str) -> bool:
    """Otherwise it may be a record's ID, as after `/webhooks` or `/webhooks/7/deliveries` where they are managed."""
    previous = before.rpartition("/")[2]
    return _PATH_SAYS_KEY.search(before) is not None and (previous == "hooks" or not _LISTS_RECORDS.fullmatch(previous))
