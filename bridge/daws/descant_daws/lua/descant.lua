-- What the entries in a DAW's script folder call. Lua has no sockets here, so messages travel as files:
-- `descant request` answers one, and `descant link` passes the bridge's calls to and fro.
local folder, daw_file = ...

local function use(name, ...) return assert(loadfile(folder .. "/" .. name))(...) end
local json, daw = use("json.lua"), use(daw_file)
local clips = use("clips.lua", daw)
local descant = {}

local CHOICES_VERSION = 1
local BEAT_SECONDS, PAUSE_SECONDS = 2, 8 -- `descant link` ends after a somewhat longer pause

local function read(path)
  local file = io.open(path, "rb")
  if not file then return end
  local text = file:read("a")
  file:close()
  return text
end

local function write(path, value)
  local file = assert(io.open(path .. ".part", "wb"))
  assert(file:write(json.encode(value)))
  assert(file:close())
  os.remove(path) -- Windows renames over nothing
  assert(os.rename(path .. ".part", path))
end

local function take(path)
  local text = read(path)
  if text then os.remove(path) end
  return text
end

local settings = json.decode(read(folder .. "/settings.json"))

-- Two DAWs, or two copies of one, may be at work together.
local function fresh_path()
  return ("%s/messages/%x-%s"):format(folder, os.time(), tostring({}):match("%x+$"))
end

-- Only paths and fixed words are ever on the command line: the musician's text is in the files.
local function run(arguments, wait)
  local words = table.move(arguments, 1, #arguments, #settings.command + 1, { table.unpack(settings.command) })
  for index, word in ipairs(words) do
    words[index] = settings.windows and '"' .. word .. '"' or "'" .. word:gsub("'", [['\'']]) .. "'"
  end
  local command = table.concat(words, " ")
  if not settings.windows then
    os.execute(command .. (wait and "" or " >/dev/null 2>&1 &")) -- Ardour waits for as long as the output is open
  elseif daw.execute_on_windows then
    daw.execute_on_windows(command, wait)
  else
    os.execute('start "" ' .. (wait and "/wait " or "") .. command)
  end
end

local function write_music(task, values)
  local options = {}
  for _, field in ipairs(settings.fields) do
    local value = values[field.name]:match("^%s*(.-)%s*$")
    if field.tasks[task] and value ~= "" and value ~= field.unset then options[field.name] = value end
  end
  local ahead = task == "continue" and (options.bars or settings.usual_bars) or 0
  local path = fresh_path()
  write(path, { type = task, clip = clips.get({ ahead = ahead }).clip, options = next(options) and options or nil })
  run({ "request", path, path .. ".answer" }, true)
  os.remove(path)
  local answer = json.decode(take(path .. ".answer") or "null")
  if not answer then
    error(("Descant did not run. If it was moved, run `descant install %s` again."):format(daw.name:lower()), 0)
  elseif answer.event == "error" then
    error(answer.message, 0)
  end
  clips.put(answer)
  return answer.remarks
end

-- Asks what to write, and writes it. Without a `task` the dialog offers them all.
function descant.ask(task)
  local selected, refusal = pcall(clips.get, {})
  if not selected then return daw.tell(tostring(refusal)) end

  local _, saved = pcall(json.decode, read(folder .. "/choices.json"))
  local values, fields = type(saved) == "table" and saved.version == CHOICES_VERSION and saved or {}, {}
  for _, field in ipairs(settings.fields) do
    values[field.name] = values[field.name] or field.default
    if not task or field.tasks[task] then table.insert(fields, field) end
  end
  repeat
    local answers = daw.ask(fields, values, task)
    if not answers then return end
    for name, value in pairs(answers) do values[name] = value end
    local written, outcome = pcall(write_music, task or values.task, values)
    local message = written and table.concat(outcome, "\n") or tostring(outcome)
    if message ~= "" then daw.tell(message) end
  until written
  values.version, values.seed = CHOICES_VERSION, nil -- the same seed again would give the same notes again
  write(folder .. "/choices.json", values)
end

local function answer_call(text)
  local call = json.decode(text)
  return (call.event == "daw.put" and clips.put or clips.get)(call)
end

-- Gives a function to call several times a second, which keeps the DAW connected to the bridge, and one that ends it.
function descant.link()
  local path, last_beat = nil, -math.huge
  local function stop()
    if path then os.remove(path .. ".alive") end
  end

  local function poll()
    -- After a pause, such as for a dialog, a waiting call is stale: its asker has been told that it failed.
    local paused = math.abs(os.time() - last_beat) > PAUSE_SECONDS
    if paused then
      stop()
      path = fresh_path()
    end
    if paused or os.time() - last_beat >= BEAT_SECONDS then
      assert(io.open(path .. ".alive", "w")):close()
      last_beat = os.time()
    end
    if paused then run({ "link", daw.name, path, "--port", tostring(settings.port) }, false) end

    local call = take(path .. ".call")
    if call then
      local answered, reply = pcall(answer_call, call)
      write(path .. ".reply", answered and reply or { error = tostring(reply) })
    end
  end
  return poll, stop
end

return descant
