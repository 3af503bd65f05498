import { preferredDaw } from "../actions/daw";
import type { EngineChoice } from "../engine/link";
import { TAB_ENGINES } from "../engine/messages";
import { connectMidi, ports } from "../sound/input";
import { outputPort } from "../sound/output";
import { stop } from "../sound/player";
import { link } from "../state/descant";
import { theme } from "../state/settings";
import { Dialog } from "./Dialog";
import { ENGINE_NAMES } from "./EngineStatus";
import { StyleFiles } from "./Styles";

export function Settings() {
  const daws = link.daws.value;
  return (
    <Dialog icon="settings" label="Settings">
      <Choice
        label="Theme"
        value={theme.value}
        choices={{ auto: "As the system", light: "Light", dark: "Dark" }}
        onChoose={(choice) => (theme.value = choice as typeof theme.value)}
      />
      {!link.bridge.value && (
        <Choice
          label="Run the model on"
          value={link.choice.value}
          choices={{
            auto: "The fastest",
            ...Object.fromEntries(TAB_ENGINES.map((name) => [name, ENGINE_NAMES[name]])),
          }}
          onChoose={(choice) => link.choose(choice as EngineChoice)}
        />
      )}
      {daws.length > 1 && (
        <Choice
          label="DAW"
          value={preferredDaw.value}
          choices={{ "": "The last to connect", ...Object.fromEntries(daws.map((name) => [name, name])) }}
          onChoose={(choice) => (preferredDaw.value = choice)}
        />
      )}
      <MidiDevices />
      <StyleFiles />
      <p>
        The built-in sounds are cut from FluidR3Mono (
        <a href="sounds/LICENSE.txt" target="_blank">
          MIT licence
        </a>
        ).
      </p>
    </Dialog>
  );
}

function MidiDevices() {
  if (!ports.value) {
    return (
      <div class="setting">
        MIDI devices
        <button
          onClick={({ currentTarget }) =>
            void connectMidi().then(() => ports.value ?? currentTarget.closest("dialog")?.close())
          }
        >
          Connect MIDI devices
        </button>
      </div>
    );
  }
  const { inputs, outputs } = ports.value;
  return (
    <>
      <div class="setting">
        Listening to <span>{inputs.map((input) => input.name).join(", ") || "Nothing yet: plug in a keyboard"}</span>
      </div>
      <Choice
        label="Play through"
        value={outputPort.value?.id ?? ""}
        choices={{ "": "Built-in sounds", ...Object.fromEntries(outputs.map(({ id, name }) => [id, name ?? id])) }}
        onChoose={(choice) => {
          stop();
          outputPort.value = outputs.find(({ id }) => id === choice) ?? null;
        }}
      />
    </>
  );
}

function Choice(props: {
  label: string;
  value: string;
  choices: Record<string, string>;
  onChoose: (choice: string) => void;
}) {
  return (
    <label class="setting">
      {props.label}
      <select
        aria-label={props.label}
        value={props.value}
        onChange={({ currentTarget }) => props.onChoose(currentTarget.value)}
      >
        {Object.entries(props.choices).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
