import pytest

from arena_rig import performance
from tiny_model import tiny_checkpoint


@pytest.fixture(scope="session")
def quagga(tmp_path_factory):
    """A folder of eight performances, each with one passage of 4 + 4 bars."""
    (folder := tmp_path_factory.mktemp("music") / "quagga").mkdir()
    for seed in range(8):
        performance(seed).save(folder / f"tapir-{seed}.mid")
    (folder / "broken.mid").write_text("not music")
    return folder


@pytest.fixture(scope="session")
def zebra(tmp_path_factory):
    return tiny_checkpoint(tmp_path_factory.mktemp("model") / "zebra.npz")
