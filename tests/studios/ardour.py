"""Real, headless Ardour."""

from contextlib import contextmanager
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

from ardour import Ardour


class Studio:
    def __init__(self, ardour):
        self._ardour, self._numbers = ardour, count(1)

    def select(self, track=None, index=0):
        self._order("select", track or False, index)

    def act(self, task, *answers):
        return self._order("act", [{"task": task} | answer for answer in answers])

    def snapshot(self):
        return self._order("snapshot")

    def instrument(self, track):
        return self._order("instrument", track)

    def undo_steps(self):
        """The names of the steps in the saved history that change a playlist. Only Ardour's window can undo them."""
        self._order("save")
        history = ElementTree.parse(self._ardour.folder / "session/session.history")
        return [step.get("name") for step in history.iter("UndoTransaction") if step.find(".//Regions") is not None]

    def close(self):
        self._ardour.tell(f"order{next(self._numbers)}", ["close"])

    def _order(self, *order):
        number = next(self._numbers)
        self._ardour.tell(f"order{number}", order)
        return self._ardour.reported(f"answer{number}")


@contextmanager
def opened(folder, installed, project, linked):
    given = project | {"scripts": str(installed / "scripts"), "linked": linked}
    with Ardour(folder, Path(__file__).with_suffix(".lua").read_text(), given) as ardour:
        studio = Studio(ardour)
        yield studio
        studio.close()
