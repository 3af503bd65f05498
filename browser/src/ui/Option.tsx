/** The control for one of the protocol's options. */
import { batch } from "@preact/signals";
import { labelOf } from "../actions/tracks";
import { trackColour } from "../roll/palette";
import { capitalised, percent, PITCH_CLASSES } from "../song/names";
import { description, type Declared } from "../state/descant";
import { selectedBars, targets, toggled } from "../state/focus";
import { notice } from "../state/notices";
import { options, setOption, task } from "../state/settings";
import { song } from "../state/work";
import { Entry, Menu } from "./controls";
import { Styles } from "./Styles";

interface Props {
  name: string;
  declared: Declared;
}

const LABELS: Record<string, string> = {
  tracks: "Write in",
  range: "Bars",
  keep: "Leave as is",
  loop: "Make it loop",
  ending: "Write an ending",
  strict: "Stay in key",
  turn: "Bars a turn",
  count_in: "Count-in (bars)",
  bpm: "Played at (BPM)",
  meter: "Played in (meter)",
};
const KEYS = ["major", "minor"].flatMap((scale) => PITCH_CLASSES.map((tonic) => `${tonic} ${scale}`));
const EXCLUDES: Record<string, string> = { loop: "ending", ending: "loop" };

export function Option({ name, declared }: Props) {
  const label = LABELS[name] ?? capitalised(name.replaceAll("_", " "));
  const about = { title: capitalised(declared.help), "data-invalid": notice.value?.option === name };
  if (declared.value === null) return <Switch name={name} label={label} title={about.title} />;

  const Group = {
    tracks: TrackChips,
    range: BarRange,
    mode: ModeChips,
    parts: PartChips,
    add: PartChips,
    style: Styles,
  }[name];
  if (Group) {
    return (
      <fieldset class="option wide" {...about}>
        <legend>{label}</legend>
        <Group name={name} declared={declared} />
      </fieldset>
    );
  }
  return (
    <div class={["0..1", "TEXT", "NAME|PATH"].includes(declared.value) ? "option wide" : "option"} {...about}>
      <label for={`option-${name}`}>{label}</label>
      <Field name={name} declared={declared} />
    </div>
  );
}

function Field({ name, declared }: Props) {
  const [id, value] = [`option-${name}`, String(options.value[name] ?? "")];
  const choices = { key: KEYS, model: description.value!.models }[name] ?? declared.choices;
  // A model that is not picked is the styles' own, or else the bridge's or the site's.
  const unset = name === "model" ? "Auto" : String(declared.default ?? "Auto");
  if (declared.value === "0..1") return <Slider name={name} declared={declared} />;
  // A value with a part in brackets may be more than one of its words, as in bass=2,melody=6.
  if (choices && !declared.value?.includes("[")) {
    return (
      <select id={id} value={value} onChange={({ currentTarget }) => setOption(name, currentTarget.value)}>
        <option value="">{capitalised(unset)}</option>
        {[...new Set([...choices, value])] // a saved choice shows even if it is no longer on offer
          .filter((choice) => choice && choice !== unset)
          .map((choice) => (
            <option key={choice} value={choice}>
              {name === "model" ? choice : capitalised(choice)}
            </option>
          ))}
      </select>
    );
  }
  const counts = Number.isInteger(declared.default) && declared.value === "N";
  return (
    <>
      <Entry
        id={id}
        min={counts ? Math.min(Number(declared.default), 1) : undefined}
        list={choices && `${id}-choices`}
        placeholder={name === "chords" ? "Auto, or Am F C G" : unset}
        value={counts ? value || unset : value}
        onEnter={(input) => setOption(name, input.value.trim())}
      />
      {choices && (
        <datalist id={`${id}-choices`}>
          {choices.map((choice) => (
            <option key={choice} value={choice} />
          ))}
        </datalist>
      )}
    </>
  );
}

function Slider({ name, declared }: Props) {
  const value = options.value[name] ?? declared.default;
  return (
    <>
      <button
        class="reading"
        aria-label={`Reset ${name}`}
        title="Reset"
        disabled={!(name in options.value)}
        onClick={() => setOption(name, undefined)}
      >
        {value === null ? "Auto" : percent(Number(value))}
      </button>
      <input
        id={`option-${name}`}
        type="range"
        max={1}
        step={0.05}
        value={Number(value ?? 0.5)}
        onInput={({ currentTarget }) => setOption(name, currentTarget.valueAsNumber)}
      />
    </>
  );
}

function Switch({ name, label, title }: { name: string; label: string; title: string }) {
  const on = Boolean(options.value[name]);
  function flip(): void {
    setOption(name, !on || undefined);
    if (EXCLUDES[name]) setOption(EXCLUDES[name], undefined);
  }
  return (
    <button class="switch" role="switch" aria-checked={on} title={title} onClick={flip}>
      {label}
    </button>
  );
}

function TrackChips() {
  const { tracks } = song.value;
  const none = !tracks.some((track) => targets.value.includes(track.id));
  return (
    <div class="chips">
      <button class="chip" aria-pressed={none} title="The tracks that play there" onClick={() => (targets.value = [])}>
        All that play
      </button>
      {tracks.map((track, index) => (
        <button
          key={track.id}
          class="chip"
          aria-pressed={targets.value.includes(track.id)}
          onClick={() => (targets.value = toggled(targets.value, track.id))}
        >
          <i style={{ background: trackColour(index) }} />
          {labelOf(track)}
        </button>
      ))}
    </div>
  );
}

function PartChips({ name, declared }: Props) {
  const { parts, instruments } = description.value!;
  // A jam's usual parts depend on its mode, and only core knows them.
  const jamming = task.value === "jam";
  const listed = String(options.value[name] ?? (jamming ? "" : declared.default));
  const wanted = listed.split(",").filter(Boolean);
  const flip = (part: string) => setOption(name, toggled(wanted, part).join(","));
  return (
    <div class="chips">
      {jamming && (
        <button class="chip" aria-pressed={!listed} onClick={() => setOption(name, undefined)}>
          The usual
        </button>
      )}
      {[...new Set([...parts, ...wanted])].map((part) => (
        <button key={part} class="chip" aria-pressed={wanted.includes(part)} onClick={() => flip(part)}>
          {capitalised(part)}
        </button>
      ))}
      <Menu label="Another instrument" items={instruments.filter((each) => !wanted.includes(each))} onPick={flip} />
    </div>
  );
}

function ModeChips({ name, declared }: Props) {
  function choose(mode: string): void {
    setOption(name, mode);
    setOption("add", undefined); // what suits one mode seldom suits another
  }
  return (
    <div class="chips">
      {declared.choices?.map((mode) => (
        <button
          key={mode}
          class="chip"
          aria-pressed={mode === (options.value[name] ?? declared.default)}
          onClick={() => batch(() => choose(mode))}
        >
          {capitalised(mode)}
        </button>
      ))}
    </div>
  );
}

/** The same bars as are selected in the roll. */
function BarRange() {
  const range = selectedBars.value;
  const end = (label: string, which: 0 | 1) => (
    <Entry
      min={1}
      aria-label={label}
      placeholder={task.value === "fill" ? label : ["Start", "End"][which]}
      value={range ? range[which] + 1 : ""}
      onEnter={({ valueAsNumber }) => {
        const bar = Math.floor(valueAsNumber) - 1;
        const [first, last] = range ?? [bar, bar];
        selectedBars.value = bar >= 0 ? (which ? [Math.min(first, bar), bar] : [bar, Math.max(last, bar)]) : null;
      }}
    />
  );
  return (
    <div class="range">
      {end("First bar", 0)} to {end("Last bar", 1)}
    </div>
  );
}
