import type { Signal } from "@preact/signals";
import { addTrack, changeTrack, deleteTrack, instrumentOf, labelOf } from "../actions/tracks";
import { palette, trackColour } from "../roll/palette";
import type { Track } from "../song/song";
import { description } from "../state/descant";
import { activeId, activeTrack, audible, muted, soloed, toggled } from "../state/focus";
import { shown, take } from "../state/work";
import { Entry, IconButton } from "./controls";
import { EngineStatus } from "./EngineStatus";
import { Icon } from "./Icon";

export function Tracks() {
  return (
    <aside class="tracks" aria-label="Tracks">
      <h2>Tracks</h2>
      <ul>
        {shown.value.tracks.map((track, index) => (
          <TrackRow key={track.id} track={track} index={index} />
        ))}
      </ul>
      <div class="add-track">
        <button class="quiet" aria-label="Add a track" onClick={() => addTrack({})}>
          <Icon name="plus" /> Track
        </button>
        <button class="quiet" aria-label="Add drums" onClick={() => addTrack({ name: "Drums", drums: true })}>
          <Icon name="plus" /> Drums
        </button>
      </div>
      {activeTrack.value && <TrackDetails key={activeTrack.value.id} track={activeTrack.value} />}
      <EngineStatus />
    </aside>
  );
}

function TrackRow({ track, index }: { track: Track; index: number }) {
  const [label, active] = [labelOf(track), track === activeTrack.value];
  const isNew = take.value?.parts.some((part) => part.added?.id === track.id && part.notes.length);
  const toggle = (name: string, ids: Signal<readonly string[]>) => (
    <button
      class={`flag ${name.toLowerCase()}`}
      aria-label={`${name} ${label}`}
      title={name}
      aria-pressed={ids.value.includes(track.id)}
      onClick={() => (ids.value = toggled(ids.value, track.id))}
    >
      {name[0]}
    </button>
  );
  return (
    <li data-heard={audible.value.has(track)} style={{ "--track": isNew ? palette.value.fresh : trackColour(index) }}>
      <button class="track-name" aria-current={active} title={label} onClick={() => (activeId.value = track.id)}>
        <b>{label}</b>
        {track.name && <small>{instrumentOf(track)}</small>}
      </button>
      {toggle("Mute", muted)}
      {toggle("Solo", soloed)}
    </li>
  );
}

function TrackDetails({ track: { id, name, drums, program } }: { track: Track }) {
  return (
    <div class="track-details" role="group" aria-label="The active track">
      <Entry
        aria-label="Track name"
        placeholder="Name"
        value={name}
        onEnter={({ value }) => changeTrack(id, { name: value })}
      />
      <IconButton icon="trash" label="Delete the track" onClick={() => deleteTrack(id)} />
      {!drums && description.value && (
        <select
          aria-label="Instrument"
          value={program ?? 0}
          onChange={({ currentTarget }) => changeTrack(id, { program: Number(currentTarget.value) })}
        >
          {description.value.instruments.map((instrument, number) => (
            <option key={number} value={number}>
              {instrument}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
