import { untracked, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { EXAMPLES, openExample } from "../actions/opening";
import { counted } from "../song/names";
import { countNotes } from "../song/song";
import { playhead, playing } from "../sound/player";
import { dragging } from "../state/focus";
import { barCount, run, shown, take } from "../state/work";
import { useCanvas } from "./canvas";
import { onRollKey } from "./keys";
import { paintRoll } from "./paint";
import { onDoubleClick, onPointerDown, onPointerMove, onPointerUp, onWheel } from "./pointer";
import { fitSong, GUTTER, scrollTo, setView, showAllPitches, view } from "./view";

export function Roll() {
  const byKeyboard = useSignal(false);
  const canvas = useCanvas((pen) => paintRoll(pen, byKeyboard.value));
  const label = useComputed(
    () => `Piano roll: ${counted(countNotes(shown.value.tracks), "note")} in ${counted(barCount.value, "bar")}`,
  );

  useLayoutEffect(() => {
    const element = canvas.current!;
    const measure = () => setView({ width: element.clientWidth, height: element.clientHeight });
    measure();
    fitSong();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  useSignalEffect(() => {
    if (take.value) untracked(showAllPitches);
  });

  return (
    <div class="roll">
      <canvas
        ref={canvas}
        role="application"
        tabIndex={0}
        aria-label={label}
        aria-describedby="roll-keys"
        onFocus={(event) => (byKeyboard.value = event.currentTarget.matches(":focus-visible"))}
        onBlur={() => (byKeyboard.value = false)}
        onKeyDown={(event) => {
          onRollKey(event);
          byKeyboard.value ||= event.defaultPrevented;
        }}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerCancel={onPointerUp}
        onDblClick={onDoubleClick}
        onWheel={onWheel}
        onContextMenu={(event) => event.preventDefault()}
      />
      <p id="roll-keys" hidden>
        Arrow keys move the cursor, Enter draws a note, and comma and full stop go from note to note. Press the question
        mark for all keys.
      </p>
      <Playhead />
      <Welcome />
    </div>
  );
}

function Playhead() {
  const x = playhead.value === null ? -1 : view.value.x(playhead.value);
  // Turn the page as it leaves the view, but let be someone who has scrolled away from it.
  useLayoutEffect(() => {
    let wasInView = true;
    return playhead.subscribe((beat) => {
      const inView = () => beat === null || (view.value.x(beat) >= GUTTER && view.value.x(beat) <= view.value.width);
      if (beat !== null && wasInView && !inView() && !dragging.value) scrollTo(beat);
      wasInView = inView();
    });
  }, []);
  return x < GUTTER ? null : <div class="playhead" style={{ transform: `translateX(${x}px)` }} />;
}

function Welcome() {
  if (countNotes(shown.value.tracks) || run.value || playing.value) return null;
  return (
    <div class="welcome">
      <h2>Start with an idea</h2>
      <p>Draw a few bars, drop a MIDI file here, or press R and play the keys A to L.</p>
      <div role="group" aria-label="Examples to start from">
        {Object.keys(EXAMPLES).map((name) => (
          <button key={name} onClick={() => openExample(name)}>
            {name}
          </button>
        ))}
      </div>
    </div>
  );
}
