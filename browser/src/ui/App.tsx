import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { openFile } from "../actions/opening";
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
      const file = event.dataTransfer?.files[0];
      hovering.value = false;
      if (!file) return;
      event.preventDefault();
      void openFile(file);
    });
  }, []);
  return hovering.value ? <div class="drop-zone">Drop a MIDI file to open it</div> : null;
}
