"""What only Ardour's editor has: the selection, the dialog, the hook's timer, and undo."""

from ardour import wait_until
from studios import ardour, clip, project
from studios.ardour_window import window
from studios.music import TUNE

SPANS = """
local spans = {}
for route in Session:get_tracks():iter() do
  for region in route:to_track():playlist():region_list():iter() do
    local start, length = region:position():ticks() // 1920, region:length():ticks() // 1920
    table.insert(spans, ("%s %d+%d"):format(route:name(), start, length))
  end
end
return table.concat(spans, ", ")
"""
SELECT = 'Editor:access_action("Editor", "select-all-objects") '
SELECTED = "return Editor:get_selection().regions:n_midi_regions()"


def test_one_undo_removes_a_result(tmp_path, home, install, bridge):
    assert install("ardour", "--folder", home, "--port", bridge.port).returncode == 0
    with ardour.opened(tmp_path, home, project({"Keys": [clip(0, 8, TUNE)]}), linked=False):
        pass

    with window(tmp_path, home) as editor:
        wait_until(lambda: editor.run(SELECT + SELECTED) == "1", "the region to be shown")
        bridge.await_daw()
        done = bridge.run("accompany", "--add", "bass,drums")
        assert (done.returncode, done.stderr) == (0, "")
        assert editor.run(SPANS) == "Keys 0+8, Bass (Descant) 0+8, Drums (Descant) 0+8"
        assert editor.run(SELECTED) == "1"
        editor.run("Editor:undo(1)")
        assert editor.run(SPANS) == "Keys 0+8"

        editor.start('Editor:access_action("LuaAction", "script-1")')
        editor.accept("Descant")
        editor.answer()
        assert editor.run(SPANS) == "Keys 0+8, Keys 8+32"
        editor.run("Editor:undo(1)")
        assert editor.run(SPANS) == "Keys 0+8"
