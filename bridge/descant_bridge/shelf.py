"""The styles that the bridge offers by name."""

from collections.abc import ItemsView, Iterator, Mapping
from pathlib import Path

from descant.model.style import shipped_styles
from descant_bridge.storage import data_folder


def styles_folder() -> Path:
    return data_folder() / "styles"


class Shelf(Mapping[str, Path]):
    """The shipped ones, those in the user's folder at this moment, and some more."""

    def __init__(self, more: Mapping[str, Path]) -> None:
        self._more = more

    def _files(self) -> dict[str, Path]:
        own = {path.stem: path for path in sorted(styles_folder().glob("[!.]*.npz")) if path.is_file()}
        return {**own, **shipped_styles(), **self._more}

    def items(self) -> ItemsView[str, Path]:
        """From one look at the folder; Mapping's own would look again for each name."""
        return self._files().items()

    def __getitem__(self, name: str) -> Path:
        return self._files()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files())

    def __len__(self) -> int:
        return len(self._files())
