/** The panel of kept takes. */
import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import * as library from "../actions/library";
import { capitalised, counted, percent } from "../song/names";
import { countNotes } from "../song/song";
import { stop } from "../sound/player";
import { link } from "../state/descant";
import { libraryOpen, listing, onlyStarred, remark, search, topRow, type Kept } from "../state/library";
import { previewed, run, shown } from "../state/work";
import { Entry, IconButton } from "./controls";
import { Dialog } from "./Dialog";
import { Icon } from "./Icon";

const ROW_PIXELS = 72;
const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Library() {
  return (
    <Dialog icon="library" label="Library" captioned onOpen={library.onOpen} onClose={library.onClose}>
      {libraryOpen.value && (link.bridge.value ? <Shelf /> : <p>{library.NEEDS_BRIDGE}</p>)}
      <p>
        To judge models and styles blind, visit the{" "}
        <a href="arena.html" target="_blank">
          arena
        </a>
        , which “descant arena” starts.
      </p>
    </Dialog>
  );
}

/** Puts the song into the library, with the take that is chosen. */
export function ToLibrary({ label }: { label: string }) {
  const sent = library.stored.value?.song === shown.value ? library.stored.value : null;
  return (
    <button
      class="to-library"
      title="Put the song as you hear it into the library, with the request and seed of its latest take"
      disabled={Boolean(sent ?? run.value ?? previewed.value) || !countNotes(shown.value.tracks)}
      onClick={() => void library.toLibrary()}
    >
      <Icon name="library" /> <span>{sent?.done ? "In library" : label}</span>
    </button>
  );
}

function Shelf() {
  const list = useRef<HTMLDivElement>(null);
  const { takes = [], total = 0, offset = 0 } = listing.value ?? {};
  const none =
    search.value || onlyStarred.value ? "No take matches." : "Nothing here yet. Choose a take, and press To library.";
  function narrow(words: string, starred: boolean): void {
    [search.value, onlyStarred.value, list.current!.scrollTop] = [words, starred, 0];
  }
  return (
    <>
      <div class="shelf-tools">
        <input
          type="search"
          aria-label="Search the library"
          placeholder="Name, task, key, model or style"
          maxLength={library.LONGEST_NAME}
          value={search.value}
          onInput={({ currentTarget }) => narrow(currentTarget.value, onlyStarred.value)}
        />
        <button class="chip" aria-pressed={onlyStarred.value} onClick={() => narrow(search.value, !onlyStarred.value)}>
          Starred
        </button>
        <ToLibrary label="Add this song" />
      </div>
      <p role="status" aria-label="Library" data-failed={remark.value?.failed}>
        {remark.value?.text ?? (listing.value && (total ? counted(total, "take") : none))}
      </p>
      <div
        class="shelf"
        ref={list}
        onScroll={({ currentTarget }) => (topRow.value = Math.floor(currentTarget.scrollTop / ROW_PIXELS))}
      >
        <ul style={{ "--row": `${ROW_PIXELS}px`, "--total": total, "--offset": offset }}>
          {takes.map((entry) => (
            <Row key={entry.number} entry={entry} />
          ))}
        </ul>
      </div>
    </>
  );
}

function Row({ entry }: { entry: Kept }) {
  const { number, name, starred } = entry;
  function rename(input: HTMLInputElement): void {
    if (input.value.trim()) library.change(entry, { name: input.value });
    else input.value = name;
  }
  return (
    <li aria-label={`${number}: ${name}`}>
      {library.heard.value === number ? (
        <IconButton icon="stop" label="Stop" aria-pressed onClick={stop} />
      ) : (
        <IconButton icon="play" label="Play" onClick={() => library.hear(entry)} />
      )}
      <Entry aria-label="Name" title="Rename" maxLength={library.LONGEST_NAME} value={name} onEnter={rename} />
      <Actions entry={entry} />
      <Facts entry={entry} />
      <IconButton
        icon="star"
        label="Star"
        aria-pressed={starred}
        onClick={() => library.change(entry, { starred: !starred })}
      />
    </li>
  );
}

function Facts({ entry: { number, kept, bars, key, task, model, styles, seed } }: { entry: Kept }) {
  const music = [`No. ${number}`, DATES.format(new Date(kept)), counted(bars, "bar"), key].filter(Boolean).join(" · ");
  const doses = styles.map(({ name, strength }) => `${name} ${percent(strength)}`);
  const making = task ? [capitalised(task), model, ...doses, `seed ${seed}`].join(" · ") : "Played or drawn";
  return (
    <small title={`${music}\n${making}`}>
      {music}
      <br />
      {making}
    </small>
  );
}

function focus(button: HTMLButtonElement | null): void {
  button?.focus();
}

function Actions({ entry }: { entry: Kept }) {
  const doubting = useSignal(false);
  if (doubting.value) {
    // The second click of a double click lands on Cancel.
    return (
      <div>
        <button class="danger" onClick={() => library.remove(entry)}>
          Delete for good
        </button>
        <button ref={focus} onClick={() => (doubting.value = false)}>
          Cancel
        </button>
      </div>
    );
  }
  return (
    <div>
      <IconButton icon="open" label="Open in the roll" onClick={() => library.openTake(entry)}>
        Open
      </IconButton>
      <IconButton icon="loop" label="Make again" disabled={!entry.task} onClick={() => library.makeAgain(entry)}>
        Make again
      </IconButton>
      <IconButton icon="download" label="Export" onClick={() => library.exportTake(entry)} />
      <IconButton icon="trash" label="Delete" onClick={() => (doubting.value = true)} />
    </div>
  );
}
