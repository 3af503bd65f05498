"""The page's files, and the static site that is built around them."""

from pathlib import Path

PAGE = Path(__file__).parent / "page"  # compiled by `npm run build`; complete as it is when a bridge serves it
