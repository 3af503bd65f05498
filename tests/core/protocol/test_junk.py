import json
import random

import pytest

from descant import DescantError
from descant.protocol.handler import Handler, parse_message
from junk import junk_request


@pytest.mark.parametrize("seed", range(4))
def test_a_junk_request_gets_an_answer_or_an_error_that_names_a_field(seed):
    rng, handler, outcomes = random.Random(seed), Handler(), set()
    for _ in range(150):
        request = junk_request(rng)
        *_, last = answer = list(handler.events(request))
        json.dumps(answer, allow_nan=False)
        assert last["event"] == "done" or (last["event"] == "error" and last["field"]), request
        outcomes.add(last["event"])
    assert outcomes == {"done", "error"}


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "null", b"\xff\xfe\x00", "[" * 100_000, '{"id":' + "9" * 5000 + "}"], ids=len
)
def test_text_that_is_no_json_object_is_refused(text):
    with pytest.raises(DescantError, match="JSON"):
        parse_message(text)
