import pytest

import descant
from descant.blending import ORDINARY_BYTES
from descant.model.style import load_style, shipped_styles
from descant.model.weights import load_weights
from support import SHARED, needs_shared


@pytest.mark.parametrize("name", ["bach", "schubert", "brahms"])
def test_each_is_small_credited_and_of_the_shipped_weights(name):
    style = load_style(name)
    assert shipped_styles()[name].stat().st_size <= ORDINARY_BYTES
    assert (style.weights_name, style.weights_id) == ("small", load_weights("small").id)
    assert name in style.about["credit"].lower()


@needs_shared
def test_bach_predicts_test_chorales_better_along_its_dial_and_better_than_the_others():
    chorales = [descant.load(file) for file in sorted((SHARED / "music/styles/bach/test").iterdir())[:6]]
    none, half, full, *others = (
        descant.score(chorales, style=style)["nats_per_note"]["total"]
        for style in (None, "bach:0.5", "bach", "schubert", "brahms")
    )
    assert full < half < none
    assert full < min(0.9 * none, *others)
