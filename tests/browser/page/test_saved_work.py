from playwright.sync_api import expect

from support import EXAMPLES

# Reads are queued behind writes, so this also waits for a save that is under way.
SAVED = """(replacement) => new Promise((resolve) => {
    indexedDB.open("keyval-store").onsuccess = ({ target: { result } }) => {
        const store = result.transaction("keyval", "readwrite").objectStore("keyval");
        if (replacement) store.put(replacement, "descant");
        const reading = store.get("descant");
        store.transaction.oncomplete = () => resolve(reading.result);
    };
})"""


def test_notes_takes_and_choices_survive_a_reload(studio, bridge):
    studio.open(EXAMPLES / "duet.mid")
    studio.write("Vary", takes=2)
    studio.take(2).click()
    studio.button("Mute Chords").click()
    before = studio.notes()
    assert studio.page.evaluate(SAVED)["version"] == 1

    studio.visit(bridge.page)
    expect(studio.take(2)).to_have_attribute("aria-pressed", "true")
    expect(studio.button("Mute Chords")).to_have_attribute("aria-pressed", "true")
    expect(studio.page.get_by_role("radio", name="Vary")).to_be_checked()
    assert studio.notes() == before


def test_an_older_tab_does_not_overwrite_newer_work(studio, bridge, context, studio_of):
    other = studio_of(context.new_page()).visit(bridge.page)
    other.button("Melody").click()
    studio.expect_notes(35)
    studio.page.mouse.click(*studio.point(1, 40))
    other.expect_notes(36)


def test_work_from_a_newer_version_is_left_alone(studio, bridge):
    studio.page.goto(f"{bridge.page}icon.svg")
    studio.page.evaluate(SAVED, {"version": 2})
    studio.visit(bridge.page)
    expect(studio.alert).to_contain_text("saved by a newer Descant")
    studio.button("Melody").click()
    studio.expect_notes(35)
    assert studio.page.evaluate(SAVED) == {"version": 2}


def test_work_saved_by_the_first_release_opens_whole(studio, bridge):
    plain = {"program": 0, "channel": None, "drums": False, "controls": [], "source": None}
    song = {
        "name": "Old",
        "tracks": [{"id": "a", "name": "Piano", "notes": [[0, 1, 60, 90]], **plain}],
        "tempos": [[0, 110]],
        "meters": [[0, [4, 4]]],
        "reading": {"barLines": [], "meter": [4, 4], "key": None},
        "midi": None,
    }
    part = {"trackId": "a", "notes": [[4, 1, 64, 80]], "removed": []}
    work = {"song": song, "takes": [{"task": "continue", "seed": 3, "span": [4, 8], "parts": [part]}]}
    choices = {"task": "continue", "options": {"takes": 1, "bars": 1, "model": "gone"}, "chosen": 0}
    studio.page.goto(f"{bridge.page}icon.svg")
    studio.page.evaluate(SAVED, {"version": 1, "work": work, "choices": choices})
    studio.visit(bridge.page)
    assert studio.notes() == [[(0, 1, 60, 90), (4, 1, 64, 80)]]
    expect(studio.page.get_by_label("Model")).to_have_value("gone")
    studio.button("To library").click()
    expect(studio.page.get_by_role("status", name="Messages")).to_contain_text("Old is in the library")
