import pytest

from ardour import jack_server
from support import missing


@pytest.fixture(scope="module")
def jack():
    """A JACK server for this process and those that it starts."""
    try:
        import rtmidi  # noqa: F401
    except ImportError:
        missing("python-rtmidi")
    with jack_server() as variables, pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield variables
