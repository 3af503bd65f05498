-- Runs one of Descant's tasks on the selected MIDI item.
local folder = "$folder"
assert(loadfile(folder .. "/descant.lua"))(folder, "reaper.lua").ask("$task")
reaper.defer(function() end) -- or REAPER would add an undo step of its own, even after Cancel
