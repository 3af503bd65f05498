-- What test_ardour.py's scripts share.

-- Else Ardour moves recordings earlier by the sound card's latency, as if a musician had played along.
Session:master_out():output():disconnect_all(nil)

-- With its controls by name. Ardour numbers those apart from the other ports.
function plugin_on(track)
  local processor = track:nth_plugin(0)
  local plugin, numbers, count = processor:to_insert():plugin(0), {}, 0
  for port = 0, plugin:parameter_count() - 1 do
    if plugin:parameter_is_control(port) then
      numbers[plugin:parameter_label(port)], count = count, count + 1
    end
  end
  local descant = {}
  function descant.get(name)
    return (ARDOUR.LuaAPI.get_processor_param(processor, numbers[name]))
  end
  function descant.set(name, value)
    assert(ARDOUR.LuaAPI.set_processor_param(processor, numbers[name], value))
  end
  function descant.write()
    wait_until(function() return descant.get("Status") == 1 end, "the bridge")
    local settled = AudioEngine:processed_samples() + 24000
    wait_until(function() return AudioEngine:processed_samples() > settled end, "the plugin to settle")
    descant.set("Seed", 5)
    descant.set("Go", 1)
    wait_until(function() return descant.get("Take") == 1 end, "the take")
  end
  return descant
end

function add_plugin(track)
  local processor = ARDOUR.LuaAPI.new_plugin(Session, "Descant", ARDOUR.PluginType[given.format], "")
  assert(not processor:isnil(), "Ardour does not find the plugin")
  assert(track:add_processor_by_index(processor, 0, nil, true) == 0)
  return plugin_on(track)
end

function locate(beat)
  local sample = at_beat(beat):samples()
  Session:request_locate(sample, false, ARDOUR.LocateTransportDisposition.MustStop, ARDOUR.TransportRequestSource.TRS_UI)
  wait_until(function() return Session:transport_sample() == sample end, "the locate")
end

-- A new track, with what `source` played from the start until `finish`: a beat, or a function that waits.
function recording_of(source, name, finish)
  local tape = new_track(name)
  tape:input():disconnect_all(nil)
  tape:input():midi(0):connect(source:output():midi(0):name())
  locate(0)
  record(tape, type(finish) == "function" and finish or function() wait_for_beat(finish) end)
  tape:input():disconnect_all(nil)
  report(name, notes_of(tape))
  return tape
end
