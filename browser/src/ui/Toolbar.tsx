import { fitSong, zoom, ZOOM_STEP } from "../roll/view";
import { capitalised, counted } from "../song/names";
import { countNotes } from "../song/song";
import { snap, tool } from "../state/settings";
import { barCount, canRedo, canUndo, redo, shown, undo } from "../state/work";
import { IconButton } from "./controls";

const TOOLS = ["draw", "select", "erase"] as const;
const SNAPS = { "1/4": 1, "1/8": 1 / 2, "1/16": 1 / 4, "1/32": 1 / 8, "1/8 T": 1 / 3, "1/16 T": 1 / 6, Off: 0 };

export function Toolbar() {
  return (
    <div class="toolbar">
      <div class="segments" role="group" aria-label="Tool">
        {TOOLS.map((name) => (
          <IconButton
            key={name}
            icon={name}
            label={capitalised(name)}
            aria-pressed={tool.value === name}
            onClick={() => (tool.value = name)}
          />
        ))}
      </div>
      <select
        aria-label="Snap"
        title="Snap"
        value={snap.value}
        onChange={({ currentTarget }) => (snap.value = Number(currentTarget.value))}
      >
        {Object.entries(SNAPS).map(([name, beats]) => (
          <option key={name} value={beats}>
            {name}
          </option>
        ))}
      </select>
      <IconButton icon="undo" label="Undo" shortcut="Ctrl+Z" disabled={!canUndo.value} onClick={undo} />
      <IconButton icon="redo" label="Redo" shortcut="Ctrl+Shift+Z" disabled={!canRedo.value} onClick={redo} />
      <Summary />
      <IconButton icon="minus" label="Zoom out" shortcut="-" onClick={() => zoom(1 / ZOOM_STEP, 1)} />
      <IconButton icon="plus" label="Zoom in" shortcut="+" onClick={() => zoom(ZOOM_STEP, 1)} />
      <IconButton icon="fit" label="Fit the song" onClick={fitSong} />
    </div>
  );
}

function Summary() {
  const { name, tracks, reading } = shown.value;
  const notes = countNotes(tracks);
  const facts = notes ? [reading.key, counted(barCount.value, "bar"), counted(notes, "note")] : [];
  return (
    <p class="summary">
      <b>{name}</b> {facts.filter(Boolean).join(" · ")}
    </p>
  );
}
