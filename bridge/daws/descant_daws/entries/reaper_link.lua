-- While this runs, Descant's commands (--daw) and its page can read the selected MIDI item and add new ones.
local folder = "$folder"
local poll, stop = assert(loadfile(folder .. "/descant.lua"))(folder, "reaper.lua").link()

local function again()
  poll()
  reaper.defer(again)
end

reaper.atexit(stop)
again()
