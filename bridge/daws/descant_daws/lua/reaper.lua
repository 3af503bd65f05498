-- REAPER 6 or later, as clips.lua and descant.lua want a DAW. Not yet run in REAPER itself.
local daw = { name = "REAPER", clip_word = "item" }

local PROJECT = 0 -- the current one
local FIXED_LANES = 2
local EVERYTHING = -1 -- what an undo step covers

local function beat_at(seconds) return reaper.TimeMap2_timeToQN(PROJECT, seconds) end
local function seconds_at(beat) return reaper.TimeMap2_QNToTime(PROJECT, beat) end

local function is_muted(track)
  if not track then return false end
  return reaper.GetMediaTrackInfo_Value(track, "B_MUTE") ~= 0 or is_muted(reaper.GetParentTrack(track))
end

local function track_of(track)
  local _, name = reaper.GetTrackName(track)
  return { id = reaper.GetTrackGUID(track), name = name, muted = is_muted(track), handle = track }
end

local function clip_of(item, take)
  local function value(name) return reaper.GetMediaItemInfo_Value(item, name) end
  local in_lanes = reaper.GetMediaTrackInfo_Value(reaper.GetMediaItem_Track(item), "I_FREEMODE") == FIXED_LANES
  -- C_LANEPLAYS is -1 in a hidden lane, and 0 in a silent one, but also in REAPER 6, which has no lanes.
  return {
    start = beat_at(value("D_POSITION")),
    stop = beat_at(value("D_POSITION") + value("D_LENGTH")),
    muted = value("B_MUTE") ~= 0 or value("C_LANEPLAYS") < (in_lanes and 1 or 0),
    midi = take ~= nil and reaper.TakeIsMIDI(take),
    looped = value("B_LOOPSRC") ~= 0,
    take = take,
  }
end

function daw.tracks()
  local tracks = {}
  for index = 1, reaper.CountTracks(PROJECT) do tracks[index] = track_of(reaper.GetTrack(PROJECT, index - 1)) end
  return tracks
end

function daw.clips(track)
  local clips = {}
  for index = 1, reaper.CountTrackMediaItems(track.handle) do
    local item = reaper.GetTrackMediaItem(track.handle, index - 1)
    clips[index] = clip_of(item, reaper.GetActiveTake(item))
  end
  return clips
end

-- The one selected item, or else the one that is open in the MIDI editor.
function daw.selected()
  local editor, take = reaper.MIDIEditor_GetActive(), nil
  if reaper.CountSelectedMediaItems(PROJECT) == 1 then
    take = reaper.GetActiveTake(reaper.GetSelectedMediaItem(PROJECT, 0))
  elseif editor then
    take = reaper.MIDIEditor_GetTake(editor)
  end
  if not take or not reaper.TakeIsMIDI(take) then return end
  local item = reaper.GetMediaItemTake_Item(take)
  return clip_of(item, take), track_of(reaper.GetMediaItem_Track(item))
end

-- For each pass of a looped item, how many beats later than its source it plays.
local function passes(clip)
  local length, in_beats = reaper.GetMediaSourceLength(reaper.GetMediaItemTake_Source(clip.take))
  if not clip.looped or length <= 0 then return { 0 } end
  local origin = reaper.MIDI_GetProjQNFromPPQPos(clip.take, 0)
  length = length / reaper.GetMediaItemTakeInfo_Value(clip.take, "D_PLAYRATE")
  local period, shifts = in_beats and length or beat_at(seconds_at(origin) + length) - origin, {}
  for pass = (clip.start - origin) // period, (clip.stop - origin) // period do table.insert(shifts, pass * period) end
  return shifts
end

function daw.notes(clip)
  local notes, shifts = {}, passes(clip)
  local _, count = reaper.MIDI_CountEvts(clip.take)
  -- A take's pitch adjustment transposes what it plays, and leaves the stored notes as they are.
  local semitones = math.floor(reaper.GetMediaItemTakeInfo_Value(clip.take, "D_PITCH") + 0.5)
  for index = 0, count - 1 do
    local _, _, muted, from, to, channel, pitch, velocity = reaper.MIDI_GetNote(clip.take, index)
    local onset = reaper.MIDI_GetProjQNFromPPQPos(clip.take, from)
    local duration = reaper.MIDI_GetProjQNFromPPQPos(clip.take, to) - onset
    pitch = pitch + semitones
    for _, shift in ipairs((muted or pitch < 0 or pitch > 127) and {} or shifts) do
      table.insert(notes, { onset + shift, duration, pitch, velocity, channel + 1 })
    end
  end
  return notes
end

function daw.bar_at(beat)
  local _, start = reaper.TimeMap_QNToMeasures(PROJECT, beat)
  local count, unit = reaper.TimeMap_GetTimeSigAtTime(PROJECT, seconds_at(beat))
  return start, count, unit
end

function daw.bpm_at(beat)
  return (select(3, reaper.TimeMap_GetTimeSigAtTime(PROJECT, seconds_at(beat))))
end

-- At the end of the project, where it changes no folder, with its part's instrument and effects.
local function new_track(piece)
  local index = reaper.CountTracks(PROJECT)
  reaper.InsertTrackAtIndex(index, not piece.home)
  local track = reaper.GetTrack(PROJECT, index)
  reaper.GetSetMediaTrackInfo_String(track, "P_NAME", piece.new_track, true)
  for effect = 0, piece.home and reaper.TrackFX_GetCount(piece.home.handle) - 1 or -1 do
    reaper.TrackFX_CopyToTrack(piece.home.handle, effect, track, effect, false)
  end
  return track
end

-- Pedal, bends and program changes.
local function copy_controls(clip, take)
  local shifts = passes(clip)
  local _, _, count = reaper.MIDI_CountEvts(clip.take)
  for index = 0, count - 1 do
    local _, _, muted, tick, kind, channel, first, second = reaper.MIDI_GetCC(clip.take, index)
    for _, shift in ipairs(shifts) do
      local beat = reaper.MIDI_GetProjQNFromPPQPos(clip.take, tick) + shift
      if beat >= clip.start - 1e-6 and beat < clip.stop then
        local at = reaper.MIDI_GetPPQPosFromProjQN(take, beat)
        reaper.MIDI_InsertCC(take, false, muted, at, kind, channel, first, second)
      end
    end
  end
end

local function add_item(piece, selected)
  local track = piece.track and piece.track.handle or new_track(piece)
  local item = reaper.CreateNewMIDIItemInProj(track, piece.start, piece.stop, true)
  local take = reaper.GetActiveTake(item)
  local function tick(beat) return math.floor(reaper.MIDI_GetPPQPosFromProjQN(take, piece.start + beat) + 0.5) end
  if piece.redone then copy_controls(selected, take) end
  for _, note in ipairs(piece.notes) do
    local onset, duration, pitch, velocity = table.unpack(note)
    local stop = math.min(onset + duration, piece.stop - piece.start)
    reaper.MIDI_InsertNote(take, false, false, tick(onset), tick(stop), piece.channel - 1, pitch, velocity, true)
  end
  reaper.MIDI_Sort(take)
  reaper.GetSetMediaItemTakeInfo_String(take, "P_NAME", piece.name, true)
  reaper.SetMediaItemInfo_Value(item, "B_MUTE", piece.muted and 1 or 0)
  reaper.SetMediaItemSelected(item, false)
end

function daw.write(pieces, selected, label)
  reaper.Undo_BeginBlock2(PROJECT)
  local written, failure = pcall(function()
    for _, piece in ipairs(pieces) do add_item(piece, selected) end
  end)
  reaper.Undo_EndBlock2(PROJECT, label, EVERYTHING)
  reaper.TrackList_AdjustWindows(false)
  reaper.UpdateArrange()
  if not written then error(failure, 0) end
end

-- Each task is an action of its own, so only that task's fields come here.
function daw.ask(fields, values, task)
  local labels, shown = {}, {}
  for index, field in ipairs(fields) do
    labels[index] = field.label:gsub(",", "")
    -- After an open quote or bracket, REAPER would show the following values in the wrong fields.
    shown[index] = values[field.name]:gsub("%b()", ""):find("['\"()]") and "" or values[field.name]
  end
  local captions = table.concat(labels, ",") .. ",extrawidth=160,separator=\n"
  local accepted, typed = reaper.GetUserInputs("Descant: " .. task, #fields, captions, table.concat(shown, "\n"))
  if not accepted then return end
  local answers, next_line = {}, (typed .. "\n"):gmatch("(.-)\n")
  for _, field in ipairs(fields) do answers[field.name] = next_line() end
  return answers
end

function daw.tell(text) reaper.MB(text, "Descant", 0) end

-- Unlike os.execute it opens no console window, and takes paths in any alphabet.
function daw.execute_on_windows(command, wait) reaper.ExecProcess(command, wait and 0 or -1) end

return daw
