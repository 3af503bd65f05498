-- The protocol's daw.get and daw.put, over a DAW's timeline. ardour.lua and reaper.lua each supply a `daw`:
--   selected()          the selected clip and its track, or nothing
--   tracks()            each { id, name, muted }
--   clips(track)        each { start, stop, muted }, with `midi` set if it holds notes
--   notes(clip)         each { onset, duration, pitch, velocity, channel }; some may lie outside the clip
--   bar_at(beat)        the bar's start, and its meter's count and unit
--   bpm_at(beat)
--   write(pieces, selected clip, undo label)
-- Times are in quarter notes from the start of the project, and channels count from 1.
local daw = ...
local clips = {}

local NEAR = 0.01 -- a clip that is placed in samples misses its bar line by less than this
local OVERHANG = 0.11 -- a clip that runs on this far does not take up the next bar, as Descant counts bars
local DRUM_CHANNEL = 10
local MOST_BARS_AHEAD = 256
local MOST_BEATS = 200000

local function refuse(message) error(message, 0) end

-- The protocol counts beats from the bar line at or before the clip's start.
local function selection()
  local clip, track = daw.selected()
  if not clip then refuse(("select one MIDI %s first"):format(daw.clip_word)) end
  local origin = daw.bar_at(clip.start + NEAR)
  return clip, track, origin, ("%s@%.2f"):format(track.id, clip.start)
end

local function playing(track)
  local found = {}
  for _, clip in ipairs(daw.clips(track)) do
    if clip.midi and not clip.muted then table.insert(found, clip) end
  end
  return found
end

-- What some clips play from `origin` to `stop` as a track of the protocol, and how many notes each channel has.
local function heard(name, sources, origin, stop)
  local notes, counts, channel = {}, {}, nil
  for _, clip in ipairs(sources) do
    local first, last = math.max(clip.start, origin), math.min(clip.stop, stop)
    for _, note in ipairs(first < last and daw.notes(clip) or {}) do
      local onset, duration, pitch, velocity, its_channel = table.unpack(note)
      if onset >= first - NEAR and onset < last - NEAR and velocity > 0 then
        notes[#notes + 1] = { math.max(onset - origin, 0), math.min(duration, last - onset), pitch, velocity }
        counts[its_channel] = (counts[its_channel] or 0) + 1
        if not channel or counts[its_channel] > counts[channel] then channel = its_channel end
      end
    end
  end
  return { name = name, notes = notes, channel = channel or 1 }, counts
end

-- Adds the tempos and meters up to `ahead` bars past the clip, and gives the beat where those bars end.
local function add_timing(clip, origin, ahead)
  local beat, bpm, meter = origin, nil, nil
  clip.tempos, clip.meters = {}, {}
  while beat < origin + clip.beats - OVERHANG or ahead > 0 or not bpm do
    local _, count, unit = daw.bar_at(beat + NEAR)
    local its_bpm, its_meter = daw.bpm_at(beat + NEAR), ("%d/%d"):format(count, unit)
    if its_bpm ~= bpm then table.insert(clip.tempos, { beat - origin, its_bpm }) end
    if its_meter ~= meter then table.insert(clip.meters, { beat - origin, its_meter }) end
    if not bpm then clip.bpm, clip.meter = its_bpm, { count, unit } end
    if beat >= origin + clip.beats - OVERHANG then ahead = ahead - 1 end
    beat, bpm, meter = beat + 4 * count / unit, its_bpm, its_meter
  end
  return math.max(beat, origin + clip.beats)
end

function clips.get(call)
  local selected, own, origin, token = selection()
  local first, counts = heard(own.name, { selected }, origin, selected.stop)
  if counts[DRUM_CHANNEL] and counts[DRUM_CHANNEL] < #first.notes then
    refuse(("the %s mixes drums (channel 10) with other channels; give each its own track"):format(daw.clip_word))
  end
  local clip = { tracks = { first }, beats = math.max(selected.stop - origin, 0.25) }
  local stop = add_timing(clip, origin, math.min(tonumber(call.ahead) or 0, MOST_BARS_AHEAD))

  for _, track in ipairs(daw.tracks()) do
    if track.id ~= own.id and not track.muted then
      local context = heard(track.name, playing(track), origin, stop)
      if #context.notes > 0 then table.insert(clip.tracks, context) end
    end
  end
  return { clip = clip, selection = token }
end

local function checked(value, low, high, what)
  if type(value) ~= "number" or value < low or value > high then
    refuse(("%s must be a number from %.0f to %.0f"):format(what, low, high))
  end
  return value
end

local function checked_notes(notes)
  local found, last = {}, 0
  for index, note in ipairs(notes or {}) do
    found[index] = {
      checked(note[1], 0, MOST_BEATS, "an onset"),
      math.max(checked(note[2], 0, MOST_BEATS, "a duration"), NEAR),
      math.floor(checked(note[3], 0, 127, "a pitch")),
      math.floor(checked(note[4], 1, 127, "a velocity")),
    }
    last = math.max(last, note[1] + found[index][2])
  end
  return found, last
end

-- A part stays on the channel that its track's instrument listens to.
local function channel_for(part, home)
  if not home then return (part.drums or part.channel == DRUM_CHANNEL) and DRUM_CHANNEL or 1 end
  return math.floor(checked(part.channel or heard(home.name, playing(home), 0, math.huge).channel, 1, 16, "a channel"))
end

-- The part's own track if the piece fits there, or else the first of Descant's tracks for that part where it does.
-- Failing both it gives a name for a new track. `taken` holds the ids and the new names that this put has used.
local function find_room(piece, name, tracks, taken)
  local function has_room(track)
    for _, clip in ipairs(daw.clips(track)) do
      if math.min(clip.stop, piece.stop) - math.max(clip.start, piece.start) > OVERHANG then return false end
    end
    return not taken[track.id]
  end
  if piece.home and has_room(piece.home) then return piece.home end
  for number = 1, math.huge do
    local wanted = ("%s (Descant%s)"):format(name:gsub(" %(Descant[ %d]*%)$", ""), number > 1 and " " .. number or "")
    local track = tracks[wanted]
    if track and not track.muted and has_room(track) then return track end
    if not track and not taken[wanted] then return nil, wanted end
  end
end

-- Each piece for `daw.write` has notes, start, stop, name, channel and muted; either `track` or `new_track` (a name);
-- the `home` track of its part, if any; and `redone` if it stands in for the selected clip.
function clips.put(call)
  local selected, own, origin, token = selection()
  if call.selection and call.selection ~= token then refuse("the selection changed meanwhile; try again") end
  local start = origin + checked(call.at or 0, -origin, MOST_BEATS, "at")
  local tracks, taken, pieces, places = {}, {}, {}, {}
  for _, track in ipairs(daw.tracks()) do tracks[track.name] = track end
  tracks[own.name] = own

  for index, part in ipairs(call.clip.tracks or {}) do
    local notes, last = checked_notes(part.notes)
    local home = not part.added and (tracks[part.name] or index == 1 and own) or nil
    local piece = {
      notes = notes,
      start = start,
      stop = start + checked(call.clip.beats or math.ceil(last), 0, MOST_BEATS, "beats"),
      name = tostring(call.name or "Descant"),
      channel = channel_for(part, home),
      muted = part.muted == true,
      home = home,
      redone = home == own and start == origin,
    }
    if #notes > 0 then
      piece.track, piece.new_track = find_room(piece, tostring((home or part).name or "Part"), tracks, taken)
      taken[piece.new_track or piece.track.id] = true
      table.insert(pieces, piece)
      table.insert(places, piece.new_track or piece.track.name)
    end
  end
  if #pieces == 0 then refuse("there are no notes to add") end
  daw.write(pieces, selected, pieces[1].name)
  return { tracks = places }
end

return clips
