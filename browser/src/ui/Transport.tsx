import { useComputed } from "@preact/signals";
import { cue } from "../jam/jam";
import { clamp, tempoAt, withMeter, withTempo, type Meter } from "../song/song";
import { playhead, playing, recording, togglePlay, toggleRecord } from "../sound/player";
import { soundsLoading } from "../sound/synth";
import { cursor } from "../state/focus";
import { clicking, looping } from "../state/settings";
import { bars, commit, shown, song } from "../state/work";
import { Entry, IconButton } from "./controls";

const METERS = ["2/4", "3/4", "4/4", "5/4", "6/4", "7/4", "2/2", "5/8", "6/8", "7/8", "9/8", "12/8"];
const TEMPOS = { min: 20, max: 400 };

export function Transport() {
  const position = useComputed(() => {
    const [bar, beat] = bars.value.position(playhead.value ?? cursor.value.beat);
    return `${bar}.${Math.floor(beat + 1e-6)}`;
  });
  return (
    <div class="transport" role="group" aria-label="Transport">
      <IconButton
        class="play"
        icon={playing.value ? "stop" : "play"}
        label={playing.value ? "Stop playing" : "Play"}
        shortcut="Space"
        aria-busy={playing.value && soundsLoading.value}
        onClick={togglePlay}
      />
      <IconButton icon="record" label="Record" shortcut="R" aria-pressed={recording.value} onClick={toggleRecord} />
      <IconButton
        icon="loop"
        label="Loop"
        aria-pressed={looping.value}
        onClick={() => (looping.value = !looping.value)}
      />
      <IconButton
        icon="click"
        label="Metronome"
        aria-pressed={clicking.value}
        onClick={() => (clicking.value = !clicking.value)}
      />
      <div class="display">
        <span role="timer" aria-label="Bar and beat">
          {position}
        </span>
        <Tempo />
        <MeterChoice />
      </div>
    </div>
  );
}

function Tempo() {
  const { beat } = cursor.value;
  const bpm = +tempoAt(shown.value, beat).bpm.toFixed(2);
  function enter(input: HTMLInputElement): void {
    const wanted = clamp(input.valueAsNumber || bpm, TEMPOS.min, TEMPOS.max);
    input.valueAsNumber = wanted;
    commit({ song: withTempo(song.value, beat, wanted) }, input);
  }
  return (
    <label>
      <Entry step="any" {...TEMPOS} aria-label="Tempo" value={bpm} onEnter={enter} />
      <small>BPM</small>
    </label>
  );
}

function MeterChoice() {
  const meter = shown.value.reading.meter.join("/");
  const changes = new Set(shown.value.meters.map(([, each]) => String(each))).size > 1;
  return (
    <select
      aria-label="Meter"
      title={changes ? "The meter changes in this song" : "Meter"}
      disabled={changes || cue.value !== null}
      value={meter}
      onChange={({ currentTarget }) =>
        commit({ song: withMeter(song.value, currentTarget.value.split("/").map(Number) as unknown as Meter) })
      }
    >
      {[...new Set([...METERS, meter])].map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
