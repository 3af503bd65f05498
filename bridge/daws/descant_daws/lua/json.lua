-- JSON, which neither Ardour's Lua nor REAPER's has. An empty table is written as a list, and null is read as nil.
local json = {}

local UNESCAPED = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false }

function json.encode(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[\0-\31"\\]', function(c) return ("\\u%04x"):format(c:byte()) end) .. '"'
  elseif math.type(value) == "float" then
    return (("%.17g"):format(value):gsub(",", ".")) -- the DAW's locale may have a decimal comma
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local items = {}
  if value[1] ~= nil or next(value) == nil then
    for index, item in ipairs(value) do items[index] = json.encode(item) end
    return "[" .. table.concat(items, ",") .. "]"
  end
  for key, item in pairs(value) do items[#items + 1] = json.encode(key) .. ":" .. json.encode(item) end
  return "{" .. table.concat(items, ",") .. "}"
end

-- Each reader takes the place where its value begins, and gives the value and the place after it.
local function read_string(text, at)
  local pieces = {}
  repeat
    local plain, mark, after = text:match('^([^"\\]*)(["\\])()', at)
    assert(plain, "not JSON")
    pieces[#pieces + 1], at = plain, after
    if mark == "\\" then
      local letter = text:sub(at, at)
      if letter == "u" then
        pieces[#pieces + 1], at = utf8.char(tonumber(text:sub(at + 1, at + 4), 16)), at + 5
      else
        pieces[#pieces + 1], at = UNESCAPED[letter] or letter, at + 1
      end
    end
  until mark == '"'
  return table.concat(pieces), at
end

local function read_value(text, at)
  local opening, after = text:match('^%s*([[{"])()', at)
  if opening == '"' then return read_string(text, after) end
  if not opening then
    local word, rest = text:match("^%s*([%w.+-]+)()", at)
    local value = WORDS[word]
    if value == nil and word ~= "null" then value = assert(tonumber(word), "not JSON") end
    return value, rest
  end

  local items, count = {}, 0
  local empty = text:match("^%s*[]}]()", after)
  if empty then return items, empty end
  repeat
    count = count + 1
    local key = count
    if opening == "{" then
      key, after = read_value(text, after)
      after = assert(text:match("^%s*:()", after), "not JSON")
    end
    items[key], after = read_value(text, after)
    local mark
    mark, after = text:match("^%s*([]},])()", after)
    assert(mark, "not JSON")
  until mark ~= ","
  return items, after
end

function json.decode(text)
  return (read_value(text, 1))
end

return json
