import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { openFile } from "../actions/opening";
import { addStyleFile, STYLE_SUFFIX } from "../actions/styles";
import { Overview } from "../roll/Overview";
import { Roll } from "../roll/Roll";
import { Header } from "./Header";
import { Notices } from "./Notices";
import { Takes } from "./Takes";
import { Toolbar } from "./Toolbar";
import { Tracks } from "./Tracks";
import { Writer } from "./Writer";

export function App() {
  return (
    <>
      <Header />
      <Tracks />
      <main>
        <Toolbar />
        <Roll />
        <Overview />
        <Takes />
        <Notices />
      </main>
      <Writer />
      <DropZone />
    </>
  );
}

/** Any number of styles, and one song. */
async function takeIn(files: readonly File[]): Promise<void> {
  const styles = files.filter((file) => file.name.toLowerCase().endsWith(STYLE_SUFFIX));
  const song = files.find((file) => !styles.includes(file));
  if (song) await openFile(song);
  for (const style of styles) await addStyleFile(style);
}

/** The whole window takes a dropped file. */
function DropZone() {
  const hovering = useSignal(false);
  useEffect(() => {
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      hovering.value = true;
    });
    addEventListener("dragleave", (event) => (hovering.value &&= event.relatedTarget !== null));
    addEventListener("drop", (event) => {
      const files = [...(event.dataTransfer?.files ?? [])];
      hovering.value = false;
      if (!files.length) return;
      event.preventDefault();
      void takeIn(files);
    });
  }, []);
  return hovering.value ? (
    <div class="drop-zone">Drop a MIDI file to open it, or a style file to write in it</div>
  ) : null;
}
