-- Builds the project, then runs the installed hook and the test's orders. Headless Ardour has no editor and no dialogs,
-- so those two are stand-ins; all else is real.
local TICKS = 1920
local tracks, selection, answers, messages = {}, nil, {}, {}

local function beats(value)
  local ticks = math.floor(value * TICKS + 0.5)
  return Temporal.Beats(ticks // TICKS, ticks % TICKS)
end

local function add_region(track, blank, clip)
  local region = ARDOUR.RegionFactory.clone_region(blank, true, true):to_midiregion()
  local trimmed, edit = clip.trimmed or 0, region:model():new_note_diff_command("Set up")
  for _, note in ipairs(clip.notes) do
    local channel = (note[5] or clip.channel) - 1
    edit:add(ARDOUR.LuaAPI.new_noteptr(channel, beats(trimmed + note[1]), beats(note[2]), note[3], note[4]))
  end
  region:model():apply_diff_command_as_commit(Session, edit)
  region:set_start(at_beat(trimmed))
  region:set_length(Temporal.timecnt_t.from_ticks(math.floor((clip.stop - clip.start) * TICKS + 0.5)))
  region:set_muted(clip.muted)
  region:set_opaque(clip.opaque or false)
  track:playlist():add_region(region, at_beat(clip.start), 1, false)
  return region
end

set_tempo(given.bpm)
set_meter(table.unpack(given.meter))
for _, change in ipairs(given.meters or {}) do set_meter(change[2], change[3], change[1]) end
for _, change in ipairs(given.tempos or {}) do set_tempo(change[2], change[1]) end
local blank
for _, wanted in ipairs(given.tracks) do
  local track = new_track(wanted.name)
  blank = blank or track:bounce_range(0, 48000, ARDOUR.InterThreadInfo(), track:main_outs(), false, "blank")
  if given.instrument then
    local synth = ARDOUR.LuaAPI.new_plugin(Session, given.instrument, ARDOUR.PluginType.LV2, "")
    track:add_processor_by_index(synth, 0, nil, true)
  end
  tracks[wanted.name] = {}
  for index, clip in ipairs(wanted.clips) do tracks[wanted.name][index] = add_region(track, blank, clip) end
  track:mute_control():set_value(wanted.muted and 1 or 0, PBD.GroupControlDisposition.NoGroup)
  wait_until(function() return track:muted() == wanted.muted end, "the track to be muted")
end

Editor = {
  get_selection = function() return { regions = { regionlist = function() return selection end } } end,
  regionview_from_region = function() end,
  set_selection = function() end,
}
ArdourUI = { SelectionOp = {}, SelectionList = function() return { push_back = function() end } end }
LuaDialog = { MessageType = {}, ButtonType = {} }

function LuaDialog.Dialog(_, rows)
  local answer = table.remove(answers, 1)
  for _, row in ipairs(answer and rows or {}) do
    if row.key then answer[row.key] = answer[row.key] or row.default end
  end
  return { run = function() return answer end }
end

function LuaDialog.Message(_, markup)
  assert(not markup:gsub("&%a+;", ""):find("[&<>]"), "Ardour would read this as markup")
  return { run = function() table.insert(messages, markup) end }
end

-- As Ardour loads a script: its factory alone, with none of its surroundings.
local function installed(name)
  local script = { ardour = function() end }
  assert(loadfile(given.scripts .. "/" .. name, "t", script))()
  return load(string.dump(script.factory, true))()
end

local orders = {}

function orders.select(name, index)
  selection = { size = function() return name and 1 or 0 end, front = function() return tracks[name][index + 1] end }
  return true
end

function orders.act(typed)
  answers, messages = typed, {}
  installed("descant.lua")()
  return messages
end

function orders.snapshot()
  local found = {}
  for route in Session:get_tracks():iter() do
    local clips = {}
    for region in route:to_track():playlist():region_list():iter() do
      local start, first = region:position():ticks() / TICKS, nil
      local notes = notes_in(region)
      for note in ARDOUR.LuaAPI.note_list(region:to_midiregion():model()):iter() do first = first or note end
      for _, note in ipairs(notes) do note[1] = note[1] - start end
      table.insert(clips, { start = start, stop = start + region:length():ticks() / TICKS, notes = notes,
        muted = region:muted(), channel = first and first:channel() + 1 or 1 })
    end
    found[route:name()] = clips
  end
  return found
end

function orders.instrument(name)
  return Session:route_by_name(name):the_instrument():to_insert():plugin(0):get_info().unique_id
end

function orders.save()
  return Session:save_state("", false, false, false, false, false)
end

orders.select(given.tracks[1].name, 0)
local hook, number, order = installed("descant_link.lua"), 0, nil
repeat
  number = number + 1
  wait_until(function()
    if given.linked then hook() end
    order = told("order" .. number)
    return order
  end, "an order")
  if orders[order[1]] then report("answer" .. number, orders[order[1]](table.unpack(order, 2))) end
until order[1] == "close"
