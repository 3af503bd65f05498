"""A DAW's end of the bridge's JACK ports. It polls, so that JACK's thread never waits for this process's GIL."""

from contextlib import contextmanager

import rtmidi

from ardour import wait_until

NOTE_OFF, NOTE_ON = 0x80, 0x90


@contextmanager
def port(kind, name, virtual=False, **keywords):
    """An rtmidi.MidiIn or MidiOut, connected to the port whose name begins so, or a new one of that name."""
    device = kind(rtmidi.API_UNIX_JACK, name if virtual else "test", **keywords)
    try:
        if virtual:
            device.open_virtual_port(name)
        else:
            device.open_port(next(at for at, other in enumerate(device.get_ports()) if other.startswith(name)))
        yield device
    finally:
        device.close_port()
        device.delete()


class Listener:
    def __init__(self, device):
        self.device, self._seconds, self._heard = device, 0.0, []

    @property
    def heard(self):
        """Each message so far, with its time in seconds from the first."""
        while self.device and (received := self.device.get_message()):
            self._seconds += received[1]
            self._heard.append((self._seconds, *received[0]))
        return self._heard

    @property
    def struck(self):
        return [pitch for _, status, pitch, *_ in self.heard if status & 0xF0 == NOTE_ON]

    @property
    def sounding(self):
        latest = {(status & 0x0F, pitch): status & 0xF0 for _, status, pitch, *_ in self.heard if status < 0xA0}
        return sorted(pitch for (_, pitch), kind in latest.items() if kind == NOTE_ON)

    def wait_for(self, sounding):
        wait_until(lambda: self.sounding == sounding, f"{sounding} to sound")


@contextmanager
def listening(name="From Descant", virtual=False):
    with port(rtmidi.MidiIn, name, virtual, queue_size_limit=100_000) as device:
        try:
            yield (listener := Listener(device))
        finally:
            listener.device = None  # reading a deleted device would crash the interpreter
