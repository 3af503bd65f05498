import asyncio

from descant_bridge.turns import Line, Seat


def test_no_event_is_lost_when_the_thread_finishes_before_the_loop_runs_again():
    events, told = [{"event": name} for name in ("start", "bar", "take", "done")], []

    async def turn():
        async def run(work):  # Python 3.14 hands over a result that is already there without a round of the loop
            return work()

        (seat := Seat(Line())).run = run
        return await seat.turn(iter(events), told.append)

    last = asyncio.run(turn())
    assert [*told, last] == events
