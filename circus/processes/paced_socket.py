"""A websocket that sends no faster than its reader reads. Daphne's own would hold whatever it is given in memory."""

import asyncio
from typing import Any

from daphne.ws_protocol import WebSocketProtocol

_SECONDS_TO_READ_THE_REST = 3600


class PacedSocket(WebSocketProtocol):  # type: ignore[misc]
    """It is its transport's producer, which Twisted pauses while the transport's buffer is full."""

    def __init__(self) -> None:
        super().__init__()
        self.has_room = asyncio.Event()
        self.has_room.set()

    def onOpen(self) -> None:  # noqa: N802
        self.unregisterProducer()  # That of the request which opened it.
        self.registerProducer(self, streaming=True)
        if self.path.startswith(b"/ws/runs/"):
            # A ping or a close waits behind all that is unread, so a late answer says nothing about the reader.
            # TCP still notices a reader who has gone.
            self.autoPingTimeout, self.closeHandshakeTimeout = 0, _SECONDS_TO_READ_THE_REST
        super().onOpen()

    def onClose(self, *how: Any) -> None:  # noqa: N802
        self.has_room.set()
        super().onClose(*how)

    def pauseProducing(self) -> None:  # noqa: N802
        self.has_room.clear()

    def resumeProducing(self) -> None:  # noqa: N802
        self.has_room.set()

    stopProducing = resumeProducing  # noqa: N815
