import json
import os
import shutil
import sqlite3
import sys
from contextlib import ExitStack, closing
from random import Random

import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect

from arena_rig import arena
from descant import DescantError
from descant_bridge.arena.briefs import Brief
from descant_bridge.arena.contestants import Contestant
from descant_bridge.arena.matches import Match, Side
from descant_bridge.arena.sketches import MELODIES
from descant_bridge.arena.votes import Votes
from descant_cli.main import main
from served import ask, receive, send

BRIEF = Brief.of(MELODIES[0].clip(), 4, "A folk tune")


def match_of(name, *contestants):
    return Match(name, BRIEF, 0, [Side(Contestant(*contestant), []) for contestant in contestants])


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `descant arena` here, and gives what it printed."""
    monkeypatch.setenv("DESCANT_DATA", str(tmp_path))
    return lambda *arguments: (main(["arena", *map(str, arguments)]), "".join(capsys.readouterr()))[1]


def test_a_match_takes_one_vote_under_races_and_restarts(tmp_path, zebra, command):
    field = [zebra, f"{zebra} --mood calm", "--bars", 4]
    with arena(tmp_path, *field) as served, ExitStack() as stack:
        sockets = [stack.enter_context(connect(served.url)) for _ in range(6)]
        (voted,), (unvoted,) = (ask(sockets[0], type="arena.match") for _ in range(2))
        for socket, choice in zip(sockets, ["a", "b"] * 3, strict=True):
            send(socket, type="arena.vote", match=voted["match"], choice=choice)
        answers = list(map(receive, sockets))
        served.process.kill()
    (counted,) = (at for at, answer in enumerate(answers) if answer["event"] == "done")
    assert all("has had its vote" in answer["message"] for answer in answers if answer is not answers[counted])
    assert answers[counted]["ratings"][0]["id"] == answers[counted]["sides"][counted % 2]["id"]

    with arena(tmp_path, *field) as served, connect(served.url) as socket:
        for old in (voted, unvoted):
            assert ask(socket, type="arena.vote", match=old["match"], choice="tie")[0]["field"] == "match"
        with pytest.raises(InvalidStatus, match="403"):
            connect(served.url, origin="https://example.org")
    assert json.loads(command("--json"))["ratings"] == answers[counted]["ratings"]


def test_a_vote_that_cannot_be_stored_reveals_nothing_and_may_be_cast_again(tmp_path, zebra):
    with arena(tmp_path, zebra, f"{zebra} --mood calm", "--bars", 4) as served, connect(served.url) as socket:
        (offer,) = ask(socket, type="arena.match")
        with closing(sqlite3.connect(tmp_path / "arena.sqlite3", isolation_level=None)) as database:
            database.execute("CREATE TRIGGER full BEFORE INSERT ON votes BEGIN SELECT raise(FAIL, 'disk is full'); END")
            (refusal,) = ask(socket, type="arena.vote", match=offer["match"], choice="a")
            assert "cannot write: disk is full" in refusal["message"]
            assert "zebra" not in json.dumps(refusal)
            assert database.execute("SELECT * FROM contestants").fetchall() == []
            database.execute("DROP TRIGGER full")
        assert ask(socket, type="arena.vote", match=offer["match"], choice="a")[0]["votes"] == 1


def test_against_the_real_continuation_no_passage_is_heard_twice(tmp_path, zebra, quagga, command):
    (folder := tmp_path / "music").mkdir()
    for name, seed in {"one": 0, "its copy": 0, "two": 1}.items():
        shutil.copy(quagga / f"tapir-{seed}.mid", folder / f"{name}.mid")
    field, prompts = [zebra, "real", "--midi", folder, "--bars", 4], []
    for _ in range(2):
        with arena(tmp_path, *field) as served, connect(served.url) as socket:
            prompts.append(ask(socket, type="arena.match")[0]["tracks"])
            if len(prompts) == 2:
                assert "no passage left" in ask(socket, type="arena.match")[0]["message"]
    assert prompts[0] != prompts[1]
    assert "no passage left" in command(*field)


@pytest.mark.skipif(os.name == "nt", reason="names the browser in a POSIX command line")
def test_with_no_arguments_it_opens_the_browser_on_a_match(tmp_path):
    browser = f"{sys.executable} -c 'import sys; print(\"opened\", sys.argv[1])' %s"
    with arena(tmp_path, environment={"BROWSER": browser}) as served, connect(served.url) as socket:
        assert next(line for line in served.process.stdout if "opened" in line).split() == ["opened", served.page]
        assert all(map(any, ask(socket, type="arena.match")[0]["sides"]))
    assert served.process.returncode == 0


def test_the_table_starts_empty_and_follows_a_simulated_voter(tmp_path, command):
    assert command("--ratings") == "There are no votes yet. Run descant arena, and listen.\n"
    assert not any(tmp_path.iterdir())
    votes, rng = Votes(tmp_path), Random(0)
    liked, other = ("1" * 16, "'); DROP TABLE votes; --\x1b[2J\udcff"), ("2" * 16, "small")
    for number in range(40):
        sides = rng.sample([liked, other], 2)
        winner = liked if number % 4 else other
        votes.cast(match_of(str(number), *sides), "ab"[sides.index(winner)])
        if number == 5:
            assert command("--ratings").count("provisional") == 3
    _, first, second, _, summary = command("--ratings").splitlines()
    assert first.startswith("'); DROP TABLE votes; -- [2J?")
    assert int(first.split()[-3]) - int(second.split()[-3]) == pytest.approx(191, abs=10)  # odds of 3 to 1
    assert summary == "From 40 votes."
    with pytest.raises(DescantError, match="has had its vote"):
        Votes(tmp_path).cast(match_of("0", liked, other), "tie")


def test_an_old_and_a_new_file_of_one_name_have_a_row_each(tmp_path):
    (votes := Votes(tmp_path)).cast(match_of("m", ("aaaaaaaa", "mine"), ("bbbbbbbb", "mine")), "a")
    assert [row["name"] for row in votes.standings()["ratings"]] == ["mine [aaaaaa]", "mine [bbbbbb]"]


def test_votes_from_a_newer_descant_are_left_alone(tmp_path, command):
    Votes(tmp_path).check_writable()
    with closing(sqlite3.connect(tmp_path / "arena.sqlite3")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        database.execute("PRAGMA user_version = 99")
    assert "written by a newer Descant" in command("--ratings")
