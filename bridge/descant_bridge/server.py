"""The websocket server: a shell over core's handler, with the bridge's own requests beside it."""

import asyncio
import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus

from websockets import Request, Response
from websockets.asyncio.server import ServerConnection, serve

from descant.errors import DescantError
from descant.protocol.handler import Event, Handler
from descant_bridge import limits
from descant_bridge.access import Access
from descant_bridge.client import Answer, Client, Message
from descant_bridge.daws import Daws
from descant_bridge.page import PageFiles, page_response
from descant_bridge.turns import Seat

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 7440


class Bridge:
    def __init__(self, handler: Handler, page: PageFiles, access: Access) -> None:
        self._handler, self._page, self._access = handler, page, access
        self._daws = Daws()
        self._line = asyncio.Lock()
        self._clients: set[Client] = set()
        self._came_or_went = asyncio.Event()
        self._answers: dict[str, Answer] = {
            "describe": self._describe,
            "daw.register": self._daws.register,
            "daw.watch": self._daws.watch,
            "daw.get": self._daws.relay,
            "daw.put": self._daws.relay,
        }

    @asynccontextmanager
    async def listening(self, host: str = DEFAULT_HOST, port: int = DEFAULT_PORT) -> AsyncIterator[int]:
        """Gives the port."""
        try:
            server = await serve(
                self._attend,
                host,
                port,
                process_request=self._screen,
                compression=None,
                max_size=2 * limits.MESSAGE_BYTES,  # up to here, a refusal leaves the connection open
                max_queue=4,
                ping_timeout=limits.SILENT_SECONDS,
                close_timeout=1,
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                cause = f"port {port} is in use, perhaps by another descant serve; choose one with --port (0 picks one)"
                raise DescantError(cause) from None
            raise DescantError(f"cannot listen on {host}, port {port}: {error.strerror or error}") from None
        async with server:
            yield next(iter(server.sockets)).getsockname()[1]

    async def idle(self, seconds: float | None) -> None:
        """Returns once no client has been connected for that long."""
        while True:
            self._came_or_went.clear()
            try:
                await asyncio.wait_for(self._came_or_went.wait(), None if self._clients else seconds)
            except TimeoutError:
                return

    def _screen(self, connection: ServerConnection, request: Request) -> Response | None:
        socket = "Upgrade" in request.headers
        if refusal := self._access.refusal(request, connection.remote_address[0], socket):
            return connection.respond(HTTPStatus.FORBIDDEN, f"{refusal}\n")
        if not socket:
            return page_response(self._page, request.path) or connection.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        if len(self._clients) >= limits.CLIENTS:
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, f"The limit is {limits.CLIENTS} clients.\n")
        return None

    async def _attend(self, socket: ServerConnection) -> None:
        client = Client(socket, Seat(self._line), self._answer)
        self._clients.add(client)
        self._came_or_went.set()
        try:
            await client.listen(self._daws.reply)
        finally:
            self._daws.forget(client)
            await client.seat.leave()
            self._clients.remove(client)
            self._came_or_went.set()

    async def _answer(self, client: Client, message: Message) -> Event:
        return await self._answers.get(str(message.get("type")), self._stream)(client, message)

    async def _stream(self, client: Client, message: Message) -> Event:
        """Sends the handler's events, except the last, which it returns."""
        async with client.running:
            step = partial(next, self._handler.events(message))
            while (event := await client.seat.run(step))["event"] not in ("done", "error"):
                await client.send(event)
        return event

    async def _describe(self, _: Client, message: Message) -> Event:
        return next(self._handler.events(message)) | {"bridge": True, "daws": self._daws.names}
