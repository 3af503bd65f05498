"""Lines typed at `serve --ports` and `jam`."""

from types import SimpleNamespace

import pytest

from descant_cli import terminal
from descant_cli.prompt import read_order


@pytest.mark.parametrize(
    ("platform", "typed", "path"),
    [
        ("win32", r"C:\Styles\me.npz", r"C:\Styles\me.npz"),
        ("win32", r'"\\studio\My Styles\me.npz"', r"\\studio\My Styles\me.npz"),
        ("darwin", r"/My\ Styles/me.npz", "/My Styles/me.npz"),
    ],
)
def test_a_path_is_read_as_its_system_spells_it(monkeypatch, platform, typed, path):
    monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform=platform))
    assert terminal.words_of(f"--style {typed}") == ["--style", path]


def test_an_order_is_its_task_in_any_case_and_its_options():
    order = read_order("descant Continue --bars 2 --listen 4 --loop")
    assert (order.task, order.options["bars"], order.listen, order.loop) == ("continue", "2", 4, True)
    assert "loop" not in order.options
