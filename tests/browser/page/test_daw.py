from playwright.sync_api import expect
from websockets.sync.client import connect

from served import ask, receive, send

LEAD = [[beat, 1, 60 + beat % 4 * 2, 90] for beat in range(6)]
CLIP = {"bpm": 96, "beats": 8, "tracks": [{"name": "Lead", "notes": LEAD}, {"name": "Sub", "notes": [[0, 8, 36, 80]]}]}


def test_a_clip_comes_from_the_daw_and_the_new_notes_go_back(studio, bridge):
    studio.button("Get clip from DAW").click()
    expect(studio.alert).to_contain_text("No clip came from the DAW")

    with connect(bridge.url) as daw:
        ask(daw, type="daw.register", id=1, name="Desk")
        studio.button("Get clip from DAW").click()
        send(daw, type="daw.reply", call=receive(daw)["call"], clip=CLIP, selection="clip 7")
        studio.expect_notes(7)

        studio.write("Continue", bars=2, takes=1)
        [new] = studio.notes()
        studio.button("Send to DAW").click()
        put = receive(daw)
        send(daw, type="daw.reply", call=put["call"])
        expect(studio.page.get_by_role("status", name="Messages")).to_contain_text(f"Sent {len(new)} note")
        assert (put["event"], put["at"], put["selection"]) == ("daw.put", 8, "clip 7")
        assert (put["clip"]["beats"], put["clip"]["bpm"]) == (8, 96)
        [track] = put["clip"]["tracks"]
        assert (track["name"], track["added"]) == ("Lead", False)
        assert [(round(onset * 1920), pitch) for onset, _, pitch, _ in track["notes"]] == [
            (round(note.onset * 1920), note.pitch) for note in new
        ]

        studio.button("Discard all").click()
        studio.write("Accompany")
        studio.button("Send to DAW").click()
        put = receive(daw)
        assert [(track["name"], track["added"]) for track in put["clip"]["tracks"]] == [("Bass", True), ("Drums", True)]
        send(daw, type="daw.reply", call=put["call"], error="select a clip first")
        expect(studio.alert).to_contain_text("select a clip first")
