ardour {
  ["type"] = "EditorHook",
  name = "Descant link",
  author = "Descant",
  description = "Lets Descant's commands (--daw) and its page read the selected MIDI region and add new ones.",
}

function signals()
  return LuaSignal.Set():add({ [LuaSignal.LuaTimerDS] = true })
end

function factory()
  local poll
  return function()
    if not Session then return end
    local folder = "$folder"
    poll = poll or assert(loadfile(folder .. "/descant.lua"))(folder, "ardour.lua").link()
    poll()
  end
end
