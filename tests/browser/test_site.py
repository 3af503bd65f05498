"""`descant site` and the folder that it writes."""

import gzip
import json
import shutil

import pytest

from descant import DescantError
from descant_site.folder import RECORD, SiteFolder
from support import run_descant


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_builds_the_same_bytes_again_beside_the_users_own_files(site, tmp_path):
    shutil.copytree(site, folder := tmp_path / "my site")
    shutil.rmtree(folder / "runtime")
    (folder / "CNAME").write_bytes(b"mine")
    result = run_descant("site", folder)
    assert (result.returncode, result.stderr) == (0, "")
    assert f"'{folder}'" in result.stdout
    assert contents(folder) == contents(site) | {"CNAME": b"mine"}


def test_all_that_a_visit_keeps_unasked_is_under_25_megabytes_gzipped(site):
    on_demand = ("runtime/webgpu", "runtime/styles-", "runtime/models-lstm", "runtime/models-melody")
    files = {name: data for name, data in contents(site).items() if not name.startswith(on_demand)}
    assert sum(len(data if name.endswith(".bin") else gzip.compress(data)) for name, data in files.items()) < 25e6


@pytest.mark.parametrize("name", ["index.html", "site.json"])
def test_a_users_file_in_the_way_stops_the_build(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    result = run_descant("site", tmp_path)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert f"{name}: Descant did not write this file" in line
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_a_file_is_no_folder(tmp_path, folder):
    (tmp_path / "file").write_bytes(b"mine")
    result = run_descant("site", tmp_path / folder)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert contents(tmp_path) == {"file": b"mine"}


def test_a_new_build_removes_only_what_the_old_one_wrote_and_nobody_changed(tmp_path):
    SiteFolder(tmp_path).write({"index.html": b"1", "runtime/old": b"1", "runtime/edited": b"1"})
    (tmp_path / "runtime/edited").write_bytes(b"mine")
    (tmp_path / "runtime/added").write_bytes(b"mine")
    SiteFolder(tmp_path).write({"index.html": b"2", "runtime/new": b"2"})
    (tmp_path / RECORD).unlink()
    assert contents(tmp_path) == {
        "index.html": b"2",
        "runtime/new": b"2",
        "runtime/edited": b"mine",
        "runtime/added": b"mine",
    }


def test_an_edited_file_of_an_old_build_is_not_written_over(tmp_path):
    SiteFolder(tmp_path).write({"main.js": b"1", "index.html": b"1"})
    (tmp_path / "index.html").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(DescantError, match="changed since"):
        SiteFolder(tmp_path).write({"main.js": b"2", "index.html": b"2"})
    assert contents(tmp_path) == before


def test_a_record_cannot_point_outside_its_folder(tmp_path):
    SiteFolder(folder := tmp_path / "site").write({"song": b"mine"})
    (folder / "song").rename(tmp_path / "song")
    record = json.loads((folder / RECORD).read_text())
    (folder / RECORD).write_text(json.dumps({"files": {"../song": record["files"]["song"]}}))
    SiteFolder(folder).write({"index.html": b"1"})
    assert (tmp_path / "song").read_bytes() == b"mine"
