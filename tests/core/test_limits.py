import re

from descant import limits
from support import ROOT


def test_the_manual_states_every_limit():
    table = (ROOT / "docs/midi.md").read_text(encoding="utf-8").partition("## Limits")[2]
    stated = [int(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*", table)]
    assert stated == [value for name, value in vars(limits).items() if name.isupper()]
