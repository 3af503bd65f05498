import { Dialog } from "./Dialog";

const SECTIONS = {
  "Play and write": {
    Space: "Play or stop",
    Home: "Back to the start",
    R: "Record, after a bar of count-in",
    "A to L": "Play notes; Z and X change the octave",
    M: "Panic: stop and silence everything",
    "Ctrl+Enter": "Write, or start a jam",
    Esc: "Stop writing, or select nothing",
    "1 to 9, 0": "Hear a take, or the song without",
    "Shift+Enter": "Keep the take",
    "Ctrl+S": "Download",
  },
  Edit: {
    "Ctrl+Z": "Undo; with Shift, redo",
    "Ctrl+A, C, X, V": "Select all, copy, cut, paste",
    "Ctrl+D": "Repeat the selected notes",
    Delete: "Delete the selected notes",
    B: "Switch between Draw and Select",
    "+ and -": "Zoom",
  },
  "In the roll": {
    Arrows: "Move the cursor, or the selected notes",
    Enter: "Draw or select a note; again, step past it",
    ", and .": "Select the previous or next note",
    "Shift+← →": "Resize notes; with none, select bars",
    "Shift+↑ ↓": "Move by an octave",
    "Alt+↑ ↓": "Louder or softer",
  },
  "Mouse and touch": {
    "Bar numbers": "Drag to select bars, click to go there",
    "A note": "Drag to move, drag its end to resize",
    "Right-click": "Delete a note",
    "Shift+drag": "Select notes",
    Wheel: "Scroll; with Ctrl or Alt, zoom",
    "Two fingers": "Scroll and zoom",
  },
};

export function Keys() {
  return (
    <Dialog icon="keys" label="Keys">
      <div class="key-list">
        {Object.entries(SECTIONS).map(([title, keys]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>{Object.entries(keys).map(([key, does]) => [<dt>{key}</dt>, <dd>{does}</dd>])}</dl>
          </section>
        ))}
      </div>
      <p>On a Mac, Ctrl is ⌘.</p>
    </Dialog>
  );
}
