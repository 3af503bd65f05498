/** Asks Descant to write, and streams its answer into takes. */
import { batch } from "@preact/signals";
import type { ProtocolRequest } from "../engine/link";
import { jam } from "../jam/jam";
import { reveal } from "../roll/view";
import { requestFor } from "../song/clip";
import { counted } from "../song/names";
import { countNotes, tempoAt, type Song } from "../song/song";
import { describe, link } from "../state/descant";
import { selectedBars, targets } from "../state/focus";
import { announcement, complain, notice, tell } from "../state/notices";
import { optionsNamed, task } from "../state/settings";
import { chosen, commit, keepTake, run, song, work } from "../state/work";
import { Drafts, type WritingEvent } from "./drafts";
import { lengthToState } from "./reading";

/** Takes of the same task pile up. Another task builds on the chosen take, and so keeps it. */
export async function write(): Promise<void> {
  if (run.value) return;
  const name = task.value;
  if (name === "jam") return jam();
  const obstacle = obstacleTo(name);
  if (obstacle) return tell(obstacle, "error");
  if (work.value.takes[0]?.task !== name) keepTake();

  const stopping = new AbortController();
  let drafts: Drafts | undefined;

  function stop(): void {
    if (stopping.signal.aborted) return;
    stopping.abort();
    const usable = drafts?.usable() ?? [];
    batch(() => {
      run.value = null;
      if (usable.length) commit({ takes: [...work.value.takes, ...usable] });
      chosen.value = Math.min(chosen.value, work.value.takes.length - 1);
    });
    announcement.value = `${counted(usable.length, "take")} written.`;
  }

  function onEvent(event: WritingEvent, request: ProtocolRequest, asked: Song): void {
    if (event.event === "start") {
      drafts = new Drafts(request, asked, event, work.value.takes[0]);
      chosen.value = work.value.takes.length;
      reveal([event.start, event.end]);
      if (event.remarks.length) tell(event.remarks.join("; "));
    } else if (event.event === "bar") drafts?.addBar(event);
    else if (event.event === "take") drafts?.finish(event);
    run.value = {
      takes: drafts?.takes ?? [],
      progress: "progress" in event ? event.progress : run.value!.progress,
      stop,
    };
  }

  notice.value = null;
  run.value = { takes: [], progress: 0, stop };
  try {
    const declared = Object.keys((await describe()).options[name] ?? {});
    const asked = song.value;
    if (!declared.includes("range")) selectedBars.value = null; // or playback would stay in those bars
    const request = requestOf(name, declared, asked);
    await link.request(request, {
      signal: stopping.signal,
      onEvent: (event) => batch(() => onEvent(event as unknown as WritingEvent, request, asked)),
    });
  } catch (error) {
    complain(`Descant could not ${name}`, error);
  }
  stop();
}

function obstacleTo(name: string): string | undefined {
  if (name !== "generate" && !countNotes(song.value.tracks) && !work.value.takes.length) {
    return `There is nothing to ${name} yet. Draw some notes, open a file or an example, or choose Generate`;
  }
  if (name === "fill" && !selectedBars.value) return "Select the bars to fill first: drag along the bar numbers";
}

function requestOf(name: string, declared: readonly string[], asked: Song): ProtocolRequest {
  const given = optionsNamed(declared);
  if (name === "generate") {
    return { type: name, options: { ...given, bpm: tempoAt(asked, 0).bpm, meter: asked.reading.meter } };
  }
  const range = declared.includes("range") ? selectedBars.value : null;
  const tracks = asked.tracks.flatMap((track, index) => (targets.value.includes(track.id) ? index + 1 : []));
  return {
    type: name,
    ...requestFor(asked, lengthToState(asked, range ? range[1] + 1 : 0)),
    options: {
      ...given,
      ...(range && { range: range.map((bar) => bar + 1) }),
      ...(declared.includes("tracks") && tracks.length > 0 && { tracks }),
    },
    include: asked.midi ? ["midi", "clip"] : [],
  };
}
