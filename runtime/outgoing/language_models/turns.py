"""One turn of a model, as it passes between the worker's loop and the thread that speaks to the provider."""

import asyncio
import math
from dataclasses import dataclass, field

from runtime.engine.errors import StepError
from runtime.engine.values import Value, dump_json
from runtime.outgoing.credentials.models import LanguageModels
from runtime.outgoing.language_models.attachments import PDF, Attachment
from runtime.outgoing.language_models.ledger import Tool
from runtime.outgoing.usage import Tokens

# English has about four bytes to a token. Figures and other languages have fewer, and a guess should not be too low.
_BYTES_PER_TOKEN = 3
_PICTURE_TOKENS = 1600
_PDF_BYTES_PER_TOKEN = 100


def guessed_tokens(text: str | bytes) -> int:
    return math.ceil(len(text if isinstance(text, bytes) else text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def _guessed_tokens_of(file: Attachment) -> int:
    """Providers scale a picture down, and read each page of a PDF as a picture and a text."""
    if isinstance(file.content, str):
        return guessed_tokens(file.content)
    return _PICTURE_TOKENS + (len(file.content) // _PDF_BYTES_PER_TOKEN if file.media_type == PDF else 0)


@dataclass(eq=False)
class Turn:
    settings: LanguageModels
    may_be_private: bool
    request: dict[str, Value]
    tools: dict[str, Tool]
    attachments: dict[str, Attachment]
    max_tokens: int = 0

    news: asyncio.Event = field(default_factory=asyncio.Event)
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)
    has_sent: bool = False
    sent_temperature: bool = False
    was_accepted: bool = False
    """The provider began to answer, so it will charge."""
    failure: StepError | None = None
    """The transport's own, which the libraries would wrap or reword."""
    written: list[str] = field(default_factory=list)
    thought_tokens: int = 0
    reported: Tokens = field(default_factory=Tokens)
    is_complete: bool = False
    _is_ringing: bool = False

    def __post_init__(self) -> None:
        tools = [[name, tool.description, tool.schema] for name, tool in self.tools.items()]
        told = [self.request["instructions"], self.request["messages"], self.request["schema"], tools]
        self.guessed_input = guessed_tokens(dump_json(told)) + sum(map(_guessed_tokens_of, self.attachments.values()))

    def made_progress(self) -> None:
        """From the other thread. However fast the answer comes, one ring is under way at a time."""
        if not self._is_ringing and not self.loop.is_closed():
            self._is_ringing = True
            self.loop.call_soon_threadsafe(self.news.set)

    def take_news(self) -> None:
        self.news.clear()
        self._is_ringing = False

    @property
    def is_measured(self) -> bool:
        return self.is_complete and self.reported.input > 0

    @property
    def tokens(self) -> Tokens:
        """Some servers count nothing, and none says what an answer that broke off has used."""
        if self.is_measured or not self.was_accepted:
            return self.reported
        output = min(guessed_tokens("".join(self.written)) + self.thought_tokens, self.max_tokens)
        return Tokens(self.reported.input or self.guessed_input, max(self.reported.output, output))
