"""Each provider's client, made for one turn. A provider's library is loaded when it is first asked."""

from typing import Any

import httpx2
from pydantic_ai.models import Model

from runtime.outgoing.credentials.models import ANTHROPIC_VERSION, Anthropic, Gemini, LanguageModels, OpenAi, XAi
from runtime.outgoing.guard import tls_context

_NO_KEY = "added-by-the-transport"


def model_of(settings: LanguageModels, name: str, http: httpx2.AsyncClient) -> Model[Any]:
    if isinstance(settings, Anthropic):
        return _anthropic(settings.address, name, http)
    if isinstance(settings, Gemini):
        return _gemini(settings.address, name, http)
    return _like_openai(settings, name, http)


def _anthropic(address: str, name: str, http: httpx2.AsyncClient) -> Model[Any]:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # The library writes the request for the version that it believes is sent. A later one takes no temperature.
    client = AsyncAnthropic(
        api_key=_NO_KEY,
        base_url=address,
        http_client=http,
        max_retries=0,
        open_telemetry=False,
        default_headers=ANTHROPIC_VERSION,
    )
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client))


def _gemini(address: str, name: str, http: httpx2.AsyncClient) -> Model[Any]:
    from google.genai.client import Client, DebugConfig
    from google.genai.types import HttpOptions, HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    options = HttpOptions(
        base_url=address,
        api_version="v1beta",
        retry_options=HttpRetryOptions(attempts=1),
        httpx_async_client=http,
        # These two are never used. Without them, the library would read all root certificates three times a call.
        httpx_client=httpx2.Client(transport=httpx2.BaseTransport(), trust_env=False),
        async_client_args={"ssl": tls_context()},
    )
    client = Client(vertexai=False, api_key=_NO_KEY, http_options=options, debug_config=DebugConfig(client_mode=None))
    return GoogleModel(name, provider=GoogleProvider(client=client))


def _like_openai(settings: LanguageModels, name: str, http: httpx2.AsyncClient) -> Model[Any]:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles import merge_profile
    from pydantic_ai.profiles.grok import grok_model_profile
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    client = AsyncOpenAI(api_key=_NO_KEY, base_url=settings.address, http_client=http, max_retries=0)
    if isinstance(settings, OpenAi):
        unkept = OpenAIResponsesModelSettings(openai_store=False)
        return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=client), settings=unkept)
    # Without the reason for its end, an answer that broke off would pass for a whole one.
    profile: Any = OpenAIModelProfile(
        openai_chat_streaming_requires_finish_reason=True, openai_chat_completion_tokens_omit_reasoning=True
    )
    if isinstance(settings, XAi):
        profile = merge_profile(grok_model_profile(name), profile)
    else:
        # Ollama knows only max_tokens. It and llama.cpp hold a model to a schema, but do not show it the schema.
        profile |= OpenAIModelProfile(
            openai_chat_supports_max_completion_tokens=False,
            supports_json_schema_output=True,
            native_output_requires_schema_in_instructions=True,
        )
    # Its name decides how tokens are read: xAI counts those for reasoning apart from the answer's.
    provider = OpenAICompatibleProvider(settings.provider or "other", openai_client=client, profile=profile)
    return OpenAIChatModel(name, provider=provider)
