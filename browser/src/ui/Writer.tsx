/** The panel that asks for music. Its controls come from `describe`, so a new option appears by itself. */
import { useComputed } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { write } from "../actions/writing";
import { cue } from "../jam/jam";
import { capitalised } from "../song/names";
import { connectMidi, panic, ports } from "../sound/input";
import { description, link, type Declared } from "../state/descant";
import { notice } from "../state/notices";
import { optionsNamed, setOption, task } from "../state/settings";
import { run, take, work } from "../state/work";
import { Icon } from "./Icon";
import { Option } from "./Option";

/** Each with what it does, and a sketch: the musician's notes and the new ones, as [x, y, length]. */
// prettier-ignore
const TASKS: Record<string, { does: string; own: number[][]; fresh: number[][] }> = {
  continue: { does: "Carry on from the last bar.", own: [[0, 3, 4], [5, 1, 4]], fresh: [[10, 2, 4], [15, 0, 5]] },
  accompany: { does: "Add parts that fit yours.", own: [[0, 1, 6], [7, 0, 5], [13, 1, 7]], fresh: [[0, 3, 9], [10, 3, 10]] },
  fill: { does: "Write the selected bars anew.", own: [[0, 3, 4], [16, 1, 4]], fresh: [[5, 2, 4], [10, 0, 5]] },
  vary: { does: "Change some notes and keep the idea.", own: [[0, 2, 4], [10, 1, 4]], fresh: [[5, 0, 4], [15, 3, 5]] },
  humanize: { does: "Give it a player's timing and touch.", own: [], fresh: [[0, 1.5, 3], [4.5, 1.5, 4.5], [11, 1.5, 2.5], [15, 1.5, 5]] },
  generate: { does: "Start a new song from nothing.", own: [], fresh: [[0, 1, 5], [6, 0, 6], [13, 1, 7], [0, 3, 20]] },
  jam: { does: "Play live, on a MIDI keyboard or the keys A to L.", own: [[0, 0, 4], [10, 1, 4]], fresh: [[5, 2, 4], [15, 3, 5]] },
};

/** Shown first, in this order. All others are under "More controls". */
// prettier-ignore
const COMMON = [
  "add", "parts", "tracks", "range", "bars", "takes", "amount", "keep", "creativity", "style", "key", "mood", "chords",
  "loop", "ending", "model",
];

// prettier-ignore
const COMMON_IN_A_JAM = [
  "mode", "add", "count_in", "turn", "creativity", "style", "key", "density", "register", "velocity", "chords", "model",
];

export function Writer() {
  return (
    <aside class="writer" aria-label="Write">
      <div class="writer-controls">
        <fieldset class="tasks">
          <legend>Write</legend>
          {Object.entries(TASKS).map(([name, { does, own, fresh }]) => (
            <label key={name} title={does}>
              <input
                type="radio"
                name="task"
                checked={task.value === name}
                disabled={cue.value !== null}
                onChange={() => (task.value = name)}
              />
              <svg viewBox="0 0 20 11" aria-hidden="true">
                {[...own, ...fresh].map(([x, y = 0, width], index) => (
                  <rect
                    key={index}
                    class={index < own.length ? "own" : "fresh"}
                    x={x}
                    y={y * 2.9}
                    width={width}
                    height="2.2"
                    rx="0.9"
                  />
                ))}
              </svg>
              {capitalised(name)}
            </label>
          ))}
        </fieldset>
        <p class="does">{TASKS[task.value]?.does}</p>
        {task.value === "jam" && !ports.value && (
          <button onClick={() => void connectMidi()}>Connect a MIDI keyboard</button>
        )}
        <Options />
      </div>
      <div class="writer-actions">
        <Cue />
        <Go />
      </div>
    </aside>
  );
}

function Options() {
  const declared = description.value?.options[task.value];
  if (!declared) return <p class="does">The controls appear once Descant has loaded. The roll works already.</p>;
  // The header has the switch for only_new, and the transport has the tempo and meter that new music is written in.
  const elsewhere = ["only_new", ...(["generate", "jam"].includes(task.value) ? ["bpm", "meter"] : [])];
  const common = task.value === "jam" ? COMMON_IN_A_JAM : COMMON;
  const others = Object.keys(declared).filter((name) => !common.includes(name) && !elsewhere.includes(name));
  return (
    <>
      <Fields names={common.filter((name) => name in declared)} declared={declared} />
      <More names={others} declared={declared} />
    </>
  );
}

interface FieldsProps {
  names: string[];
  declared: Record<string, Declared>;
}

function More({ names, declared }: FieldsProps) {
  const details = useRef<HTMLDetailsElement>(null);
  const changed = Object.keys(optionsNamed(names));
  const atFault = notice.value?.option ?? "";
  useEffect(() => void (details.current!.open ||= names.includes(atFault)), [notice.value]);
  return (
    <details ref={details}>
      <summary>More controls {changed.length > 0 && <b>{changed.length} set</b>}</summary>
      <Fields names={names} declared={declared} />
      <button disabled={!changed.length} onClick={() => changed.forEach((name) => setOption(name, undefined))}>
        Reset these
      </button>
    </details>
  );
}

function Fields({ names, declared }: FieldsProps) {
  return (
    <div class="options">
      {names.map((name) => (
        <Option key={name} name={name} declared={declared[name]!} />
      ))}
    </div>
  );
}

function Cue() {
  return (
    <div class="cue">
      <p role="status" aria-label="Jam">
        {cue}
      </p>
      {cue.value && (
        <button title="Stop and silence everything (M)" onClick={panic}>
          Panic
        </button>
      )}
    </div>
  );
}

function Go() {
  const filled = useComputed(() => {
    const { state, progress } = link.status.value;
    return `--progress: ${100 * (state === "loading" ? progress : (run.value?.progress ?? 0))}%`;
  });
  if (run.value) {
    const what = link.status.value.state === "loading" ? "waiting for the model" : cue.value ? "the jam" : "writing";
    return (
      <button class="go running" style={filled} title="Esc" onClick={run.value.stop}>
        <Icon name="stop" /> Stop {what}
      </button>
    );
  }
  const waiting = work.value.takes[0]?.task;
  const again = waiting === "jam" ? "Jam again" : "More takes";
  const label = waiting === task.value ? again : take.value ? `Keep and ${task.value}` : capitalised(task.value);
  return (
    <button class="go primary" title="Ctrl+Enter" onClick={() => void write()}>
      {label}
    </button>
  );
}
