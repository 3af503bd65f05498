ardour {
  ["type"] = "EditorAction",
  name = "Descant",
  author = "Descant",
  description = "Continue, accompany, fill, vary or humanize the selected MIDI region.",
}

-- Ardour stores this function alone, so it can use nothing from around it.
function factory()
  return function()
    local folder = "$folder"
    assert(loadfile(folder .. "/descant.lua"))(folder, "ardour.lua").ask()
  end
end
