"""A web process: Daphne on a socket that is already listening."""

import circus.processes.event_loop  # isort: skip
import circus.processes.lean_api  # isort: skip  # noqa: F401
from daphne import server  # isort: skip  # Early, because importing it makes the loop and installs Twisted's reactor.

import asyncio
import socket
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from twisted.internet import reactor as installed_reactor
from twisted.web import http

from circus.asgi import application
from circus.processes.intake import LimitedRequest
from circus.processes.listening import BACKLOG
from circus.processes.paced_socket import PacedSocket
from circus.processes.stopping import close_outgoing_connections, until_stopped
from circus.processes.tuning import tune_process
from runtime import doorbells
from runtime.watching import release_waiters, watchers

reactor: Any = installed_reactor

_LAST_ANSWERS_SECONDS = 0.2


class _Channel(http.HTTPChannel):
    requestFactory = LimitedRequest  # noqa: N815


def _accept_all_that_wait(port: Any) -> None:
    """Twisted takes a few connections at each turn of the loop, and under load a person's would wait for many."""
    accept_some = port.doRead

    def accept_all() -> None:
        port.numberAccepts = BACKLOG
        accept_some()

    port.doRead = accept_all


def _notice_resets() -> None:
    """uvloop reads once more from a connection that was reset, and stops watching it. If that read gave data and not
    the error, Twisted would keep the connection for ever, and every write to it would raise."""
    add_writer = reactor.addWriter

    def add_writer_or_drop(connection: Any) -> None:
        try:
            add_writer(connection)
        except RuntimeError:
            reactor.callLater(0, connection.abortConnection)

    reactor.addWriter = add_writer_or_drop


class _Server(server.Server):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, beside: AbstractAsyncContextManager[None]) -> None:
        # Daphne demands an endpoint's description, and has none for a socket that is already open.
        super().__init__(application, ["adopted"], signal_handlers=False, request_buffer_size=1 << 20, server_name="")
        self.endpoints: list[str] = []
        self.ready_callable = self._begin
        self._listener, self._beside = listener, beside

    def _begin(self) -> None:
        _notice_resets()
        self.ws_factory.protocol = PacedSocket
        self.http_factory.buildProtocol = self._build_channel
        self.http_factory.log = lambda _: None  # Twisted would format a line that nothing prints.
        self._life = server.twisted_loop.create_task(self._live())

    def _build_channel(self, _: object) -> _Channel:
        channel: Any = _Channel()  # type: ignore[no-untyped-call]
        channel.factory, channel.callLater, channel.timeOut = self.http_factory, reactor.callLater, 120
        return channel  # type: ignore[no-any-return]

    def create_application(self, protocol: Any, scope: Any) -> Any:
        messages = super().create_application(protocol, scope)
        if messages is not None and isinstance(protocol, LimitedRequest):
            protocol.count_while(self.connections[protocol]["application_instance"])
        return messages

    async def handle_reply(self, protocol: Any, message: Any) -> None:
        if message["type"] == "websocket.send":  # Never a close: someone may have lost the right to read on.
            await protocol.has_room.wait()
        await super().handle_reply(protocol, message)

    async def _live(self) -> None:
        doorbells.attach()
        watchers()
        try:
            async with self._beside:
                tune_process()
                self._listener.setblocking(False)
                port = reactor.adoptStreamPort(self._listener.fileno(), self._listener.family, self.http_factory)
                _accept_all_that_wait(port)
                await until_stopped()
                port.stopReading()
                release_waiters()
                await asyncio.sleep(_LAST_ANSWERS_SECONDS)
            await close_outgoing_connections()
        finally:
            self.stop()

    def kill_all_applications(self) -> None:
        """The process is about to end, and they with it."""


def run_web(listener: socket.socket, beside: AbstractAsyncContextManager[None] | None = None) -> None:
    """`beside` is entered on the server's loop, and left before the server stops."""
    _Server(listener, beside or nullcontext()).run()
