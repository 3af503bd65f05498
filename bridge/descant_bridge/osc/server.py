"""The UDP shell around a session."""

import asyncio
import errno
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from descant.errors import DescantError
from descant_bridge.osc.packets import Message, messages_in
from descant_bridge.osc.session import Session

HOST, DEFAULT_PORT = "127.0.0.1", 9999
REFUSAL = "/return/descant/error"
_LARGEST_DATAGRAM = 1 << 16
_QUEUE_BYTES = 1 << 20  # the system's queue is the only one, and drops what does not fit
_QUIET_SECONDS = 1.0  # between two complaints

Complain = Callable[[DescantError], object]


@asynccontextmanager
async def listening(
    port: int, *, reply_port: int | None = None, complain: Complain, **options: object
) -> AsyncIterator[int]:
    """Gives the port. `options` are a Predictor's."""
    session = Session(options)
    session.answer(Message("/notochord/query_feed", ()))  # so that the first answer is as quick as the rest
    session.answer(Message("/notochord/reset", ()))
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
        udp.setblocking(False)
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _QUEUE_BYTES)
        try:
            udp.bind((HOST, port))
        except OSError as error:
            cause = "it is in use, perhaps by Notochord" if error.errno == errno.EADDRINUSE else error.strerror
            raise DescantError(f"cannot listen for OSC on port {port}: {cause}; choose one with --osc-port") from None
        serving = asyncio.create_task(_Server(udp, session, reply_port, complain).run())
        try:
            yield udp.getsockname()[1]
        finally:
            serving.cancel()
            await asyncio.wait([serving])


class _Server:
    def __init__(self, udp: socket.socket, session: Session, reply_port: int | None, complain: Complain) -> None:
        self._udp, self._session, self._reply_port, self._complain = udp, session, reply_port, complain
        self._quiet_until = 0.0

    async def run(self) -> None:
        while True:
            with suppress(ConnectionError):  # Windows reports here that an earlier reply found no listener
                datagram, (host, port) = await asyncio.get_running_loop().sock_recvfrom(self._udp, _LARGEST_DATAGRAM)
                await self._attend(datagram, (host, self._reply_port or port))

    async def _attend(self, datagram: bytes, client: tuple[str, int]) -> None:
        try:
            for message in messages_in(datagram):
                if not message.address.startswith("/return/"):  # our own reply, sent round in a circle
                    await self._answer(message, client)
                await asyncio.sleep(0)  # the bridge's other clients go on during a flood
        except Exception as error:  # whatever one packet does, the next is served
            self._report(error if isinstance(error, DescantError) else DescantError(repr(error), "internal error"))
            await asyncio.sleep(0)

    async def _answer(self, message: Message, client: tuple[str, int]) -> None:
        answer = self._session.answer
        try:
            reply = (
                await asyncio.to_thread(answer, message) if message.address in self._session.slow else answer(message)
            )
        except DescantError as error:
            self._report(error)
            reply = Message(REFUSAL, [str(error)])
        if reply:
            with suppress(OSError):  # a full queue loses the reply, as UDP may
                self._udp.sendto(reply.datagram(), client)

    def _report(self, error: DescantError) -> None:
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + _QUIET_SECONDS
            self._complain(DescantError(str(error), "OSC"))
