/** The styles in use, each with its dial. */
import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { addStyleFile, forgetStyleFile, hasRoomForStyle, STYLE_SUFFIX } from "../actions/styles";
import { capitalised, percent } from "../song/names";
import { description } from "../state/descant";
import { doses, dropDose, setStrength, styleFiles, type Dose } from "../state/styles";
import { FileInput, IconButton, Menu } from "./controls";

export function Styles() {
  const picker = useRef<HTMLInputElement>(null);
  const unused = [...description.value!.styles, ...Object.keys(styleFiles.value)].filter(
    (name) => !doses.value.some((dose) => dose.name === name),
  );
  return (
    <>
      {doses.value.map((dose) => (
        <Dial key={dose.name} {...dose} />
      ))}
      {hasRoomForStyle() && (
        <div class="add-style">
          {unused.length > 0 && (
            <Menu label="Add a style" items={unused} labelOf={labelOf} onPick={(name) => setStrength(name, 1)} />
          )}
          <button class="chip" title="Choose or drop a file from descant learn" onClick={() => picker.current!.click()}>
            From a file
          </button>
        </div>
      )}
      <FileInput picker={picker} label="Style file" accept={STYLE_SUFFIX} onPick={addStyleFile} />
    </>
  );
}

/** A new strength rebuilds the model, so it counts only when the dial is let go. */
function Dial({ name, strength }: Dose) {
  const held = useSignal<number | null>(null);
  const [label, shown] = [labelOf(name), held.value ?? strength];
  return (
    <div class="dial">
      <span title={label}>{label}</span>
      <input
        type="range"
        aria-label={`Strength of ${label}`}
        aria-valuetext={percent(shown)}
        max={description.value!.limits.style_strength}
        step={0.05}
        value={shown}
        onInput={({ currentTarget }) => (held.value = currentTarget.valueAsNumber)}
        onChange={({ currentTarget }) => (setStrength(name, currentTarget.valueAsNumber), (held.value = null))}
        onBlur={() => (held.value = null)}
      />
      <small>{percent(shown)}</small>
      <IconButton icon="close" label={`Remove ${label}`} onClick={() => dropDose(name)} />
    </div>
  );
}

/** For the settings. */
export function StyleFiles() {
  const names = Object.keys(styleFiles.value);
  if (!names.length) return null;
  return (
    <div class="setting">
      Your style files
      <div class="chips">
        {names.map((name) => (
          <IconButton key={name} icon="trash" label={`Forget ${name}`} onClick={() => forgetStyleFile(name)}>
            {name}
          </IconButton>
        ))}
      </div>
    </div>
  );
}

function labelOf(name: string): string {
  return name.endsWith(STYLE_SUFFIX) ? name : capitalised(name);
}
