"""What a check reports."""

from collections.abc import Iterator
from typing import NamedTuple

# Only a fault in Descant's own files fails. Whatever else is missing or broken is optional.
OK, ADVICE, FAILED = "ok", "advice", "FAILED"


class Finding(NamedTuple):
    verdict: str
    seen: str
    remedy: str = ""


Findings = Iterator[Finding]
