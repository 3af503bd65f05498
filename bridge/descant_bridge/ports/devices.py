"""Finds and opens the system's MIDI ports, and says what to do when it cannot."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import mido

from descant.errors import DescantError, blaming

VIRTUAL_INPUT, VIRTUAL_OUTPUT = "To Descant", "From Descant"  # as they read in a DAW's menus


class Devices:
    def __init__(self, jack: bool) -> None:
        self._jack = jack
        self._backend = mido.Backend("mido.backends.rtmidi/UNIX_JACK" if jack else None)

    def names(self) -> dict[str, list[str]]:
        with self._explaining():
            return {"inputs": self._backend.get_input_names(), "outputs": self._backend.get_output_names()}

    def open(self, source: str | None, target: str | None, receive: Callable[[Any], object]) -> tuple[Any, Any]:
        """An input and an output. Part of a name is enough, and without one the port is virtual."""
        names = self.names()
        with blaming("in"):
            source_port = _choose(source, names["inputs"], VIRTUAL_INPUT)
        with blaming("out"):
            target_port = _choose(target, names["outputs"], VIRTUAL_OUTPUT)
        with self._explaining():
            output = self._backend.open_output(**target_port)  # first, as opening holds the GIL that `receive` needs
            return self._backend.open_input(**source_port, callback=receive), output

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except ModuleNotFoundError:
            raise DescantError('MIDI ports need an extra; in Descant\'s folder, run: pip install ".[ports]"') from None
        except NotImplementedError:
            cause = "this system has no virtual MIDI ports; make two with loopMIDI, and name them with --in and --out"
            raise DescantError(cause) from None
        except Exception as error:  # RtMidi's errors have no base class but this in common with mido's
            hint = "is JACK running?" if self._jack else "on Linux, they need ALSA's sequencer or --jack"
            raise DescantError(f"cannot open MIDI ports ({str(error).rstrip('.')}); {hint}") from None


def is_present(port: Any) -> bool:
    """Of a named port. Asking mido would open a new client of the MIDI system each time."""
    return port.name in port._rt.get_ports()


def _choose(wanted: str | None, names: Sequence[str], virtual: str) -> dict[str, Any]:
    if not wanted:
        return {"name": virtual, "client_name": virtual, "virtual": True}
    found = [wanted] if wanted in names else [name for name in names if wanted.casefold() in name.casefold()]
    if len(found) != 1:
        cause = "several MIDI ports match" if found else "no MIDI port matches"
        raise DescantError(f"{cause} {wanted!r}; there are: {', '.join(found or names) or 'none'}")
    return {"name": found[0]}
