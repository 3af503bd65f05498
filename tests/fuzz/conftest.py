import pytest

from descant.model.network import load_network
from tiny_model import tiny_checkpoint


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A model that is quick, and loaded already."""
    load_network(path := str(tiny_checkpoint(tmp_path_factory.mktemp("model") / "tiny.npz")))
    return path
