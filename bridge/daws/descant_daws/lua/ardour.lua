-- Ardour 7 or later, as clips.lua and descant.lua want a DAW.
local daw = { name = "Ardour", clip_word = "region" }

local TICKS = 1920
local EARLY = 0.1 -- a note that is this far ahead of its region can be moved to its start
local SYNTHS = { "http://gareus.org/oss/lv2/gmsynth", "https://community.ardour.org/node/7596" } -- by preference

local function ticks(beats) return math.floor(beats * TICKS + 0.5) end
local function position(beat) return Temporal.timepos_t.from_ticks(ticks(beat)) end
local function as_beats(beats) return Temporal.Beats(ticks(beats) // TICKS, ticks(beats) % TICKS) end

-- Ardour 7 shows Lua a Beats value only as text.
local function as_number(beats)
  local whole, rest = beats:str():match("(%d+):(%d+)")
  return whole + rest / TICKS
end

local function track_of(route)
  return { id = route:to_stateful():id():to_s(), name = route:name(), muted = route:muted(), route = route:to_track() }
end

local function clip_of(region)
  local start = region:position():ticks() / TICKS
  local stop = start + region:length():ticks() / TICKS
  return { start = start, stop = stop, muted = region:muted(), midi = true, region = region }
end

function daw.tracks()
  local tracks = {}
  for route in Session:get_tracks():iter() do
    if not route:to_track():to_midi_track():isnil() then table.insert(tracks, track_of(route)) end
  end
  return tracks
end

function daw.clips(track)
  local clips = {}
  for region in track.route:playlist():region_list():iter() do table.insert(clips, clip_of(region)) end
  return clips
end

function daw.selected()
  local regions = Editor:get_selection().regions:regionlist()
  if regions:size() ~= 1 then return end
  for _, track in ipairs(daw.tracks()) do
    if track.route:playlist():sameinstance(regions:front():playlist()) then return clip_of(regions:front()), track end
  end
end

function daw.notes(clip)
  local region, covers, notes = clip.region, {}, {}
  for other in region:playlist():region_list():iter() do
    if other:layer() > region:layer() and other:opaque() and not other:muted() then
      table.insert(covers, clip_of(other))
    end
  end
  local origin = clip.start - region:start():ticks() / TICKS
  for note in ARDOUR.LuaAPI.note_list(region:to_midiregion():model()):iter() do
    local onset, hidden = origin + as_number(note:time()), false
    for _, cover in ipairs(covers) do hidden = hidden or (cover.start <= onset and onset < cover.stop) end
    if not hidden then
      table.insert(notes, { onset, as_number(note:length()), note:note(), note:velocity(), note:channel() + 1 })
    end
  end
  return notes
end

function daw.bar_at(beat)
  local meter = Temporal.TempoMap.read():meter_at(position(beat))
  local count, unit, since = meter:divisions_per_bar(), meter:note_value(), as_number(meter:to_point():beats())
  return beat - (beat - since) % (4 * count / unit), count, unit
end

function daw.bpm_at(beat)
  return Temporal.TempoMap.read():quarters_per_minute_at(position(beat))
end

local function instrument_for(piece)
  local played = piece.home and piece.home.route:the_instrument()
  if played and not played:isnil() then return played:to_insert():plugin(0):get_info() end
  for _, uri in ipairs(SYNTHS) do
    local synth = ARDOUR.LuaAPI.new_plugin_info(uri, ARDOUR.PluginType.LV2)
    if not synth:isnil() then return synth end
  end
  return ARDOUR.PluginInfo()
end

local function new_track(piece)
  local midi = ARDOUR.ChanCount(ARDOUR.DataType("midi"), 1) -- the instrument adds its own outputs
  local has_null, no_group = pcall(ARDOUR.RouteGroup) -- Ardour 9 wants this where earlier ones want nil
  return Session:new_midi_track(midi, midi, true, instrument_for(piece), nil, has_null and no_group or nil,
    1, piece.new_track, ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, true, false):front()
end

-- Lua can make a region only by copying one, and cannot clear the copy's pedal, bends or program changes. They suit a
-- piece that redoes the selected region; any other is written past them. Gives the piece's start in the copy's source.
local function offset_for(piece, selected)
  local trimmed, first = selected.region:start():ticks() / TICKS, math.huge
  for _, note in ipairs(piece.notes) do first = math.min(first, note[1]) end
  local offset = trimmed - (selected.start - piece.start)
  if piece.redone and offset + first > -EARLY then return offset end
  local recorded = selected.region:source(0):length():ticks() / TICKS -- midi_source(0):length() crashes Ardour 7
  return math.ceil(math.max(recorded, trimmed + selected.stop - selected.start)) + 1
end

-- Gives the region and the beat where it belongs: past the bar line, if the source begins there.
local function new_region(piece, selected)
  local region = ARDOUR.RegionFactory.clone_region(selected.region, false, true):to_midiregion()
  local offset = offset_for(piece, selected)
  local start = piece.start + math.max(-offset, 0)

  local model = region:model()
  local edit = model:new_note_diff_command("Descant: prepare notes")
  for note in ARDOUR.LuaAPI.note_list(model):iter() do edit:remove(note) end
  for _, note in ipairs(piece.notes) do
    local onset, duration, pitch, velocity = table.unpack(note)
    onset, duration = as_beats(math.max(offset + onset, 0)), as_beats(duration)
    edit:add(ARDOUR.LuaAPI.new_noteptr(piece.channel - 1, onset, duration, pitch, velocity))
  end
  model:apply_diff_command_as_commit(Session, edit)

  region:set_locked(false)
  region:set_position_locked(false)
  region:set_start(position(math.max(offset, 0)))
  region:set_length(Temporal.timecnt_t.from_ticks(ticks(piece.stop - start)))
  region:set_name((piece.name:gsub("/", "-")))
  region:set_opaque(false)
  region:set_muted(piece.muted)
  return region, start
end

function daw.write(pieces, selected, label)
  for _, piece in ipairs(pieces) do
    piece.playlist = (piece.track and piece.track.route or new_track(piece)):playlist()
    piece.region, piece.start = new_region(piece, selected)
  end
  Session:begin_reversible_command(label)
  for _, piece in ipairs(pieces) do
    piece.playlist:to_stateful():clear_changes()
    piece.playlist:add_region(piece.region, position(piece.start), 1, false)
    Session:add_stateful_diff_command(piece.playlist:to_statefuldestructible())
  end
  Session:commit_reversible_command(nil)

  local views = ArdourUI.SelectionList() -- a new track takes the selection away
  views:push_back(Editor:regionview_from_region(selected.region))
  Editor:set_selection(views, ArdourUI.SelectionOp.Set)
end

-- One dialog holds the task and every field; descant.lua drops those that the task does not take.
function daw.ask(fields, values)
  local rows = {}
  for _, field in ipairs(fields) do
    local row = { type = "entry", key = field.name, title = field.label, default = values[field.name], colspan = 2 }
    if field.choices then
      row.type, row.values = "dropdown", {}
      for _, choice in ipairs(field.choices) do row.values[choice] = choice end
    end
    if field.heading then
      table.insert(rows, { type = "heading", title = field.heading, align = "left", colspan = 2 })
    end
    table.insert(rows, row)
  end
  return LuaDialog.Dialog("Descant", rows):run()
end

function daw.tell(text)
  local markup = text:gsub("[&<>]", { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" })
  LuaDialog.Message("Descant", markup, LuaDialog.MessageType.Info, LuaDialog.ButtonType.Close):run()
end

return daw
