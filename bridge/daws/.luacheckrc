std = "lua53"
max_line_length = 120

local ardour = { "ARDOUR", "ArdourUI", "Editor", "LuaDialog", "LuaSignal", "Session", "Temporal", "ardour" }
files["**/ardour*.lua"] = { read_globals = ardour, globals = { "factory", "signals" } }
files["**/reaper*.lua"] = { read_globals = { "reaper" } }
