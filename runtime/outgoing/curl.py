"""Reading a curl command, as manuals and browsers give them, into the settings of an HTTP request."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote

from runtime.engine.values import BadJson, Value, parse_json, shorten
from runtime.outgoing.address_secrets import is_typed_key
from runtime.outgoing.credentials.web import basic_token
from runtime.outgoing.headers import is_credential
from runtime.outgoing.shell_words import words_of

_SHORT = {"X": "request", "H": "header", "d": "data", "F": "form", "u": "user", "A": "user-agent", "b": "cookie"}
_SHORT |= {"e": "referer", "G": "get", "I": "head", "T": "upload-file", "o": "output", "m": "max-time", "x": "proxy"}
_SHORT |= {"w": "write-out", "c": "cookie-jar", "E": "cert", "K": "config", "D": "dump-header", "k": "insecure"}
_DATA = frozenset({"data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json"})
_AS_HEADER = {"user-agent": "User-Agent", "cookie": "Cookie", "referer": "Referer"}
_NO_MATTER = frozenset({"output", "max-time", "connect-timeout", "write-out", "dump-header", "retry", "max-redirs"})
_UNSUPPORTED = frozenset({"proxy", "cookie-jar", "cert", "key", "cacert", "config", "resolve", "aws-sigv4"})
_TAKES_VALUE = (
    _DATA | _NO_MATTER | _UNSUPPORTED | _AS_HEADER.keys()
    | {"request", "header", "form", "form-string", "user", "url", "url-query", "upload-file", "oauth2-bearer"}
)  # fmt: skip
_SET_BY_CIRCUS = frozenset({"content-length", "transfer-encoding", "connection", "accept-encoding", "host"})
_VARIABLE = re.compile(r"\$\{?[A-Z][A-Z0-9_]{2,}\}?")


class BadCommand(Exception):
    pass


@dataclass
class _Command:
    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    query: list[tuple[str, str]] = field(default_factory=list)
    data: list[tuple[str, str]] = field(default_factory=list)
    """With the option that gave each."""
    parts: list[tuple[str, str]] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def read_curl(text: str) -> tuple[dict[str, Value], list[str]]:
    """The settings, and notes on what is left to do. Nothing is run, and no file that it names is read."""
    command = _Command()
    for option, value in _options(_arguments(text)):
        _take(command, option, value)
    if not command.url:
        raise BadCommand("This command names no address. Copy all of it.")
    url, _, query = (command.url if "://" in command.url else f"http://{command.url}").partition("#")[0].partition("?")
    if found := re.fullmatch(r"(\w+://)([^/]*)@(.*)", url):
        url = found[1] + found[3]
        _take(command, "user", unquote(found[2]))
    command.query[:0] = parse_qsl(query, keep_blank_values=True)
    if "get" in command.flags:
        command.query, command.data = command.query + _pairs(command.data), []
    body, query_fields = _body(command), _fields(command.query)
    usual = (
        "HEAD" if "head" in command.flags else "PUT" if "upload-file" in command.flags else "POST" if body else "GET"
    )
    if exposed := [
        name for name, value in query_fields.items() if is_credential(name) and not is_typed_key(name, value)
    ]:
        command.notes.append(
            f"“{exposed[0]}” looks like a secret, and others can read it here. Put it in a connection."
        )
    if body and command.method in {"GET", "HEAD"}:
        command.notes.append(f"Circus sends no data with {command.method}. Choose POST, if the service takes that too.")
    if variable := _VARIABLE.search(text):
        command.notes.append(f"If {shorten(variable[0], 40)} stands for a value, put that in its place.")
    config = {
        "method": command.method or usual,
        "url": url,
        "query": query_fields,
        "headers": command.headers,
    }
    return _literally({name: value for name, value in config.items() if value} | body), command.notes


def _arguments(text: str) -> list[str]:
    try:
        words = words_of(text)
    except ValueError:
        raise BadCommand("A quote in this command is not closed. Copy all of it.") from None
    if not words or words[0].lower() not in {"curl", "curl.exe"}:
        raise BadCommand("Paste a command that begins with the word curl.")
    return words[1:]


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        if word.startswith("--"):
            option, has_value, value = word[2:].partition("=")
            yield option, next(rest, "") if option in _TAKES_VALUE and not has_value else value
        elif word.startswith("-"):
            for at, letter in enumerate(word[1:], 2):
                if (option := _SHORT.get(letter, letter)) in _TAKES_VALUE:
                    yield option, word[at:] or next(rest, "")
                    break
                yield option, ""
        else:
            yield "url", word


def _take(command: _Command, option: str, value: str) -> None:
    command.flags.add(option)
    if option == "url":
        command.url = command.url if "://" in command.url else value
    elif option == "request":
        command.method = value.upper()
    elif option in _DATA:
        command.data.append((option, value))
    elif option in {"form", "form-string"}:
        name, _, content = value.partition("=")
        is_file = option == "form" and content.startswith(("@", "<"))
        command.parts.append((name, "" if is_file else content))
        command.notes += [f"Choose the file for the form's field “{shorten(name, 40)}”."] if is_file else []
    elif option == "url-query":
        command.query += _pairs([("data-urlencode", value)])
    elif option in _UNSUPPORTED | {"insecure", "digest", "ntlm"}:
        command.notes.append(f"Circus has nothing like --{option}, so it was left out.")
    elif (header := _header(option, value)) and header[0].lower() not in _SET_BY_CIRCUS:
        command.headers[header[0]] = header[1]


def _header(option: str, value: str) -> tuple[str, str] | None:
    name, _, content = value.partition(":")
    match option:
        case "header" if name.strip() and content.strip():
            return name.strip(), content.strip()
        case "user":
            return "Authorization", f"Basic {basic_token(name, content)}"
        case "oauth2-bearer":
            return "Authorization", f"Bearer {value}"
    return (_AS_HEADER[option], value) if option in _AS_HEADER else None


def _pairs(data: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [
        pair
        for option, text in data
        for pair in ([text.partition("=")[::2]] if option == "data-urlencode" else parse_qsl(text, True))
    ]


def _fields(pairs: list[tuple[str, str]]) -> dict[str, Value]:
    lists: dict[str, list[str]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {name: values if values[1:] else values[0] for name, values in lists.items()}


def _body(command: _Command) -> dict[str, Value]:
    header = next((name for name in command.headers if name.lower() == "content-type"), "")
    media_type = command.headers.get(header, "").partition(";")[0].strip().lower()
    text = "&".join(text for _, text in command.data)
    if command.parts:
        command.headers.pop(header, None)
        return {"send": "multipart", "form": _fields(command.parts)}
    if "upload-file" in command.flags or (text.startswith("@") and "data-raw" not in command.flags):
        command.notes.append("The command sends a file. Choose it under “File or text”.")
        return {"send": "file"}
    if not command.data:
        return {}
    if "json" in media_type or "json" in command.flags or (not media_type and text.lstrip().startswith(("{", "["))):
        with suppress(BadJson):
            parsed = parse_json(text.encode())
            if media_type == "application/json":
                del command.headers[header]
            return {"json": parsed}
    if media_type in {"", "application/x-www-form-urlencoded"} and all("=" in text for _, text in command.data):
        command.headers.pop(header, None)
        return {"send": "form", "form": _fields(_pairs(command.data))}
    return {"send": "file", "file": text}


def _literally(value: Value) -> Value:
    """Braces in a pasted command are text, and must not become a formula."""
    if isinstance(value, dict):
        return {name: _literally(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_literally(member) for member in value]
    return value.replace("{{", '{{ "{{" }}') if isinstance(value, str) else value
