import json
import os

import pytest
from playwright.sync_api import expect

import descant
from served import serving
from support import EXAMPLES
from tiny_model import random_style, tiny_checkpoint

MELODY = EXAMPLES / "melody.mid"
DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, data] of files) dataTransfer.items.add(new File([Uint8Array.fromHex(data)], name));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


@pytest.fixture(scope="module")
def styles():
    return {name: random_style(name, rank=1, seed=seed) for seed, name in enumerate(("own", "dropped"))}


@pytest.fixture(scope="module")
def bridge(tmp_path_factory, styles):
    """Its usual model is one that the styles do not fit."""
    (folder := tmp_path_factory.mktemp("data") / "styles").mkdir()
    (folder / "own.npz").write_bytes(styles["own"].to_bytes())
    model = tiny_checkpoint(folder.with_name("tiny.npz"))
    with serving("--model", model, env=os.environ | {"DESCANT_DATA": str(folder.parent)}) as served:
        yield served


def dial(studio, name):
    return studio.page.get_by_role("slider", name=f"Strength of {name}")


def test_styles_are_dialled_added_up_and_kept_across_a_reload(studio, bridge, styles):
    files = [("me.npz", styles["dropped"].to_bytes().hex()), ("melody.mid", MELODY.read_bytes().hex())]
    studio.page.evaluate(DROP, files)
    dial(studio, "me.npz").fill("0.7")
    studio.page.get_by_label("Add a style").select_option("Own")
    dial(studio, "Own").fill("0.3")

    studio.visit(bridge.page)
    studio.write("Continue", bars=2, takes=1)
    wanted = descant.extend(descant.load(MELODY), bars=2, seed=1, style={styles["dropped"]: 0.7, styles["own"]: 0.3})
    assert studio.notes() == [list(track.notes) for track in wanted.tracks]
    expect(studio.take(1)).to_have_attribute("title", "Seed 1, by small")

    studio.button("Settings").click()
    studio.button("Forget me.npz").click()
    expect(dial(studio, "me.npz")).to_have_count(0)


def test_a_file_that_is_no_style_and_a_model_that_does_not_fit_are_refused(studio):
    for data, cause in ((b"junk", "not a Descant style file"), (b"", "empty")):
        studio.page.get_by_label("Style file").set_input_files({"name": "x.npz", "mimeType": "", "buffer": data})
        expect(studio.alert).to_contain_text(cause)
    expect(dial(studio, "x.npz")).to_have_count(0)

    studio.page.get_by_label("Add a style").select_option("Own")
    studio.page.get_by_label("Model").select_option("tiny")
    studio.start("Generate", bars=1, takes=1)
    expect(studio.alert).to_contain_text("own was learned on small")
    studio.button("Set the model to Auto").click()
    studio.write("Generate")


def test_a_jam_is_steered_by_the_dial(studio, bridge):
    steered = []

    def listen(socket):
        socket.on(
            "framesent", lambda text: steered.append(json.loads(text)["options"]) if "jam.steer" in text else None
        )

    studio.page.on("websocket", listen)
    studio.visit(bridge.page).wire_up()
    studio.page.get_by_label("Add a style").select_option("Own")
    studio.page.get_by_role("radio", name="Jam").check()
    studio.page.get_by_role("group", name="Mode").get_by_role("button", name="Solo").click()
    studio.start("Jam", count_in=0)
    for steer in (lambda: dial(studio, "Own").fill("0.5"), studio.button("Remove Own").click, lambda: None):
        studio.page.evaluate("sent.length = 0")
        studio.page.wait_for_function("sent.filter(([status]) => status >> 4 === 9).length > 1")
        steer()
    assert steered == [{"style": [{"name": "own", "strength": 0.5}]}, {"style": None}]
    assert studio.alert.inner_text() == ""
