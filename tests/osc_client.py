"""A real `descant serve --osc` on a free port, and a client that talks to it as a Notochord patch does."""

from contextlib import contextmanager

from pythonosc.osc_message import OscMessage
from pythonosc.udp_client import SimpleUDPClient

from served import serving


def pairs(**arguments):
    return [item for pair in arguments.items() for item in pair]


def fields_of(arguments):
    return dict(zip(arguments[::2], arguments[1::2], strict=True))


class Patch(SimpleUDPClient):
    def __init__(self, port):
        super().__init__("127.0.0.1", port)
        self.port = port

    def tell(self, address, *leading, **arguments):
        self.send_message(f"/notochord/{address}", [*leading, *pairs(**arguments)])

    def reply(self):
        return OscMessage(self.receive(120))

    def ask(self, address, *leading, **arguments):
        self.tell(address, *leading, **arguments)
        reply = self.reply()
        assert reply.address == "/return/notochord/query", reply.params
        return fields_of(reply.params)


@contextmanager
def serving_osc(*arguments, **keywords):
    """Gives the bridge, and a patch that is pointed at it."""
    with serving("--osc", "--osc-port", 0, *arguments, **keywords) as served:
        host, port = served.process.stdout.readline().split()[-1].removeprefix("udp://").split(":")
        assert host == "127.0.0.1"
        with Patch(int(port)) as patch:
            yield served, patch
