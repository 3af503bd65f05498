import os
import signal

import pytest

# Tests run side by side, and BLAS threads that wait for a busy core slow everything many times over.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A run that was started in the background ignores Ctrl-C, and would pass that on to the commands that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def scratch_data(tmp_path_factory):
    """No test may touch the real library, votes or styles."""
    os.environ["DESCANT_DATA"] = str(tmp_path_factory.mktemp("data"))
