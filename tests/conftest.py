import os

import pytest

# Tests run side by side, and BLAS threads that wait for a busy core slow everything many times over.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def scratch_data(tmp_path_factory):
    """No test may touch the real library, votes or styles."""
    os.environ["DESCANT_DATA"] = str(tmp_path_factory.mktemp("data"))
