-- Runs substitutions on a real regex engine. Usage: lua5.3 gsub.lua ENGINE < cases
-- A case is a line of: ignore case (0 or 1), limit, then regex, replacement and text in hex.
-- Its result is a line with the new text in hex, or "!" if the engine rejects the case.
local engine = arg[1]
local rex = require("rex_" .. engine)
local flags = rex.flags()

local function unhex(hex)
  return (hex:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end))
end

local function hex(text)
  return (text:gsub(".", function(byte) return string.format("%02x", byte:byte()) end))
end

local function compile(regex, ignore_case, unicode)
  if engine == "pcre2" then
    return rex.new(regex, flags.UTF | (ignore_case and flags.CASELESS or 0))
  elseif engine == "onig" then
    if not unicode then
      return rex.new(regex, ignore_case and flags.IGNORECASE or 0)
    end
    local posix_is_ascii = 1 << 19 -- keeps \w, \d, \s and the named classes to ASCII
    return rex.new(regex, posix_is_ascii | (ignore_case and flags.IGNORECASE or 0), "UTF8")
  end
  local syntax = engine == "gnu" and flags.SYNTAX_POSIX_EXTENDED or flags.EXTENDED
  return rex.new(regex, syntax | (ignore_case and flags.ICASE or 0))
end

for line in io.lines() do
  local ignore_case, limit, regex, replacement, text = line:match("(%d) (%d+) (%x*) (%x*) (%x*)")
  -- ASCII goes to the engines as lrexlib sets them up. They need UTF-8 mode for the rest.
  local unicode = unhex(regex .. text):find("[\128-\255]")
  os.setlocale(unicode and "C.UTF-8" or "C")
  local ok, result = pcall(function()
    local compiled = compile(unhex(regex), ignore_case == "1", unicode or unhex(regex):find("\\[pPuX]"))
    return (rex.gsub(unhex(text), compiled, unhex(replacement), tonumber(limit)))
  end)
  os.setlocale("C")
  print(ok and hex(result) or "!")
end
