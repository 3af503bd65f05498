-- Run by ardour.py: opens a session, runs the test's script with the functions below, and closes the session.
local json = dofile(arg[1])
local folder = arg[2]
local TICKS = 1920

local function read(name)
  local file = io.open(folder .. "/" .. name)
  if not file then return end
  local value = json.decode(file:read("a"))
  file:close()
  return value
end

given = read("given.json")

-- Hands a value to the test, which may be waiting for it.
function report(name, value)
  local path = folder .. "/" .. name
  local out = io.open(path .. ".part", "w")
  out:write(json.encode(value))
  out:close()
  os.rename(path .. ".part", path .. ".reported")
end

function wait_until(condition, what)
  local deadline = os.time() + 90
  while not condition() do
    assert(os.time() < deadline, "gave up waiting for " .. (what or "a condition"))
    sleep(0.005)
  end
end

-- The value of the test's `tell(name, value)`, or nil so far.
function told(name)
  return read(name .. ".told")
end

function wait_for(name)
  wait_until(function() return told(name) end, name)
end

function at_beat(beat)
  return Temporal.timepos_t.from_ticks(math.floor(beat * TICKS + 0.5))
end

function current_beat()
  return Temporal.timepos_t(Session:transport_sample()):ticks() / TICKS
end

function set_tempo(bpm, beat)
  local map = Temporal.TempoMap.write_copy()
  map:set_tempo(Temporal.Tempo(bpm, bpm, 4), at_beat(beat or 0))
  Temporal.TempoMap.update(map)
end

function set_meter(count, unit, beat)
  local map = Temporal.TempoMap.write_copy()
  map:set_meter(Temporal.Meter(count, unit), at_beat(beat or 0))
  Temporal.TempoMap.update(map)
end

-- With no instrument, so that its output is MIDI.
function new_track(name)
  local midi = ARDOUR.ChanCount(ARDOUR.DataType("midi"), 1)
  return Session:new_midi_track(midi, midi, false, ARDOUR.PluginInfo(), nil, nil, 1, name,
    ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, false):front()
end

function roll()
  Session:request_roll(ARDOUR.TransportRequestSource.TRS_UI)
  wait_until(function() return Session:transport_rolling() end, "the transport to roll")
end

function stop()
  Session:request_stop(false, false, ARDOUR.TransportRequestSource.TRS_UI)
  wait_until(function() return Session:transport_stopped() end, "the transport to stop")
end

function wait_for_beat(beat)
  wait_until(function() return current_beat() >= beat end, "beat " .. beat)
end

-- Records on `track` while `meanwhile` runs, and returns once the recording is a region.
function record(track, meanwhile)
  local regions = track:playlist():n_regions()
  track:rec_enable_control():set_value(1, PBD.GroupControlDisposition.NoGroup)
  wait_until(function() return track:rec_enable_control():get_value() == 1 end, "the track to be armed")
  Session:maybe_enable_record(false)
  roll()
  meanwhile()
  stop()
  wait_until(function() return track:playlist():n_regions() > regions end, "the recorded region")
  track:rec_enable_control():set_value(0, PBD.GroupControlDisposition.NoGroup)
end

local function in_beats(beats)
  local whole, ticks = beats:str():match("(%d+):(%d+)") -- Ardour 7 gives Lua no other view of them
  return whole + ticks / TICKS
end

-- As [onset, duration, pitch, velocity], in beats from the start of the session.
function notes_in(region)
  local notes, origin = {}, (region:position():ticks() - region:start():ticks()) / TICKS
  for note in ARDOUR.LuaAPI.note_list(region:to_midiregion():model()):iter() do
    notes[#notes + 1] = { origin + in_beats(note:time()), in_beats(note:length()), note:note(), note:velocity() }
  end
  return notes
end

function notes_of(track)
  local notes = {}
  for region in track:playlist():region_list():iter() do
    for _, note in ipairs(notes_in(region)) do notes[#notes + 1] = note end
  end
  return notes
end

AudioEngine:set_backend(arg[3], "ardour", "")
assert(create_session(folder .. "/session", "session", 48000), "Ardour could not create a session")
local finished, failure = xpcall(dofile, debug.traceback, folder .. "/script.lua")
Session:save_state("", false, false, false, false, false)
report("outcome", { failure = not finished and failure or nil, finished = finished })
close_session()
