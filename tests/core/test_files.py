import os

import pytest

from descant import DescantError
from descant.files import write_whole


def test_a_failure_leaves_no_file_written_or_changed(tmp_path):
    (old := tmp_path / "old.mid").write_bytes(b"old")
    with pytest.raises(DescantError, match=r"the folder .*gone does not exist"):
        write_whole({old: b"new", tmp_path / "new.mid": b"new", tmp_path / "gone/last.mid": b"new"})
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(old, b"old")]


def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "link.mid").symlink_to(target := tmp_path / "target.mid")
    write_whole({link: b"new"})
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")


def test_what_is_not_a_file_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for path, cause in {tmp_path: "it is a folder", pipe: "it is a device", tmp_path / ("a" * 300): "too long"}.items():
        with pytest.raises(DescantError, match=cause):
            write_whole({path: b"new"})
    assert list(tmp_path.iterdir()) == [pipe]
