import { useRef } from "preact/hooks";
import { getFromDaw, sendToDaw } from "../actions/daw";
import { download, prepareDrag, startDrag } from "../actions/exporting";
import { EXAMPLES, openExample, openFile, openSong } from "../actions/opening";
import { blankSong, countNotes } from "../song/song";
import { link } from "../state/descant";
import { tell } from "../state/notices";
import { onlyNew } from "../state/settings";
import { shown } from "../state/work";
import { FileInput, IconButton, Menu } from "./controls";
import { Icon } from "./Icon";
import { Keys } from "./Keys";
import { Library } from "./Library";
import { Settings } from "./Settings";
import { Transport } from "./Transport";

export function Header() {
  return (
    <header>
      <div class="ways-in">
        <h1>
          <img src="icon.svg" alt="" />
          <span class="caption">Descant</span>
        </h1>
        <WaysIn />
      </div>
      <Transport />
      <div class="ways-out">
        <WaysOut />
        <Keys />
        <Settings />
      </div>
    </header>
  );
}

function WaysIn() {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon="file" label="New song" onClick={() => openSong(blankSong())} />
      <IconButton icon="open" label="Open" onClick={() => picker.current!.click()}>
        Open
      </IconButton>
      <FileInput picker={picker} label="MIDI file" accept=".mid,.midi,.kar,.rmi,.smf,audio/midi" onPick={openFile} />
      <Menu label="Examples" items={Object.keys(EXAMPLES)} onPick={openExample} />
      <Library />
      {link.bridge.value && (
        <IconButton icon="get" label="Get clip from DAW" onClick={() => void getFromDaw()}>
          From DAW
        </IconButton>
      )}
    </>
  );
}

function WaysOut() {
  const { tracks } = shown.value;
  const empty = !countNotes(tracks);
  return (
    <>
      {tracks.some((track) => track.written) && (
        <button
          class="chip"
          title="Download, drag and send only what Descant wrote, with its first bar at the start"
          aria-pressed={onlyNew.value}
          onClick={() => (onlyNew.value = !onlyNew.value)}
        >
          Only new
        </button>
      )}
      {link.bridge.value && (
        <IconButton icon="send" label="Send to DAW" disabled={empty} onClick={() => void sendToDaw()}>
          To DAW
        </IconButton>
      )}
      {!empty && (
        <span
          class="drag-out"
          title="Drag the MIDI file into your DAW (Chrome and Edge)"
          draggable
          onPointerEnter={prepareDrag}
          onDragStart={startDrag}
          onClick={() => tell("Drag this handle onto a track of your DAW. If your DAW does not take it, use Download")}
        >
          <Icon name="drag" />
          <span class="caption">Drag</span>
        </span>
      )}
      <IconButton icon="download" label="Download" shortcut="Ctrl+S" disabled={empty} onClick={() => void download()}>
        Download
      </IconButton>
    </>
  );
}
