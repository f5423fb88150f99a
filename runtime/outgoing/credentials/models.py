"""Connections to language models. They are no web connections, or an HTTP request could spend past every limit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias

from pydantic import AfterValidator, Field, StringConstraints

from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.values import Value, counted
from runtime.outgoing.credentials.declaring import ConnectionKind, Credentials, secret
from runtime.outgoing.credentials.web import Address, Key, check_base, check_one_line
from runtime.outgoing.http import Access, Request, parse_address, send

if TYPE_CHECKING:
    from runtime.outgoing.attempts import Attempt
    from runtime.outgoing.connections import Connection

ANTHROPIC_VERSION = {"anthropic-version": "2023-06-01"}

_Base: TypeAlias = Annotated[Address, Field(min_length=1), AfterValidator(check_base)]
_UsualBase: TypeAlias = Annotated[
    _Base, Form("Address", "plain", "Change it only if you go through a gateway.", advanced=True)
]


class LanguageModels(Credentials):
    provider: ClassVar[str]
    """Its name in the price table."""
    list_path: ClassVar[str] = "/models"

    key: str
    address: str

    @property
    def host(self) -> str:
        return str(parse_address(self.address).raw_host).rstrip(".")

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def describe(self) -> str:
        return self.address.partition("://")[2].rstrip("/")

    def _names_in(self, listing: Value) -> list[str]:
        return [str(entry["id"]) for entry in listing["data"] or ()]

    async def model_names(self, connection: Connection[Any], attempt: Attempt) -> list[str]:
        address = parse_address(f"{self.address.rstrip('/')}{self.list_path}")
        access = Access(address, connection.may_be_private, self.headers())
        reply = await send(Request("GET", address, {}, access=access), attempt)
        try:
            return sorted(set(self._names_in(reply.content())))
        except (TypeError, KeyError):
            message = f"{address.host} did not answer with a list of models; check the address, which often ends in /v1"
            raise StepError(message, "BAD_REPLY") from None

    async def test(self, connection: Connection[Any], attempt: Attempt) -> str:
        count = len(await self.model_names(connection, attempt))
        return f"{self.host} offers {counted(count, 'model')}."


class OpenAi(LanguageModels):
    kind = ConnectionKind("openai", "OpenAI", "bot", "GPT models, for the Agent node")
    provider = "openai"

    key: Annotated[Key, secret("API key")]
    address: _UsualBase = "https://api.openai.com/v1"


class Anthropic(LanguageModels):
    kind = ConnectionKind("anthropic", "Anthropic", "bot", "Claude models, for the Agent node")
    provider = "anthropic"
    list_path = "/v1/models?limit=1000"

    key: Annotated[Key, secret("API key")]
    address: _UsualBase = "https://api.anthropic.com"

    def headers(self) -> dict[str, str]:
        return {"x-api-key": self.key} | ANTHROPIC_VERSION


class Gemini(LanguageModels):
    kind = ConnectionKind("gemini", "Google Gemini", "bot", "Gemini models, for the Agent node")
    provider = "google"
    list_path = "/v1beta/models?pageSize=1000"

    key: Annotated[Key, secret("API key", "From Google AI Studio.")]
    address: _UsualBase = "https://generativelanguage.googleapis.com"

    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.key}

    def _names_in(self, listing: Value) -> list[str]:
        return [str(entry["name"]).removeprefix("models/") for entry in listing["models"]]


class XAi(LanguageModels):
    kind = ConnectionKind("xai", "xAI", "bot", "Grok models, for the Agent node")
    provider = "xai"

    key: Annotated[Key, secret("API key")]
    address: _UsualBase = "https://api.x.ai/v1"


class ModelServer(LanguageModels):
    kind = ConnectionKind(
        "model_server",
        "Other model server",
        "bot",
        "Ollama, llama.cpp or any OpenAI-compatible service",
        presets={
            "Ollama": {"address": "http://localhost:11434/v1"},
            "llama.cpp": {"address": "http://localhost:8080/v1"},
            "OpenRouter": {"address": "https://openrouter.ai/api/v1"},
        },
    )
    provider = ""

    key: Annotated[
        str,
        StringConstraints(strip_whitespace=True, max_length=16_000),
        AfterValidator(check_one_line),
        secret("API key", "Leave it empty if the server asks for none."),
    ] = ""
    address: Annotated[_Base, Form("Address", "plain", "It usually ends in /v1.", "http://localhost:11434/v1")]


MODEL_KINDS = (OpenAi, Anthropic, Gemini, XAi, ModelServer)
