-- Joins a user's OpenCL C to ours: the hooks' parameters, line numbers, and clashing names.

local refuse = require("gen.lua.refuse")

local user_source = {}

---@class hook_parameter
---@field name string
---@field type string
---@field bytes integer as given to clSetKernelArg

local BYTES = { char = 1, short = 2, int = 4, long = 8, float = 4, double = 8 }
local LANES = { [""] = 1, ["2"] = 2, ["3"] = 4, ["4"] = 4, ["8"] = 8, ["16"] = 16 }
local HANDLE_BYTES = string.packsize("T")
local MAX_NAME = 63

---@param type_text string
---@return integer? bytes nil unless a kernel can take the type
local function argument_bytes(type_text)
  local words = {}
  for word in type_text:gmatch("[%w_]+") do
    word = word:gsub("^__", "")
    if word ~= "const" and word ~= "unsigned" and word ~= "signed" then
      words[#words + 1] = word
    end
  end
  if type_text:find("*", 1, true) then
    local spaced = " " .. table.concat(words, " ") .. " "
    return (spaced:find(" global ") or spaced:find(" constant ")) and HANDLE_BYTES or nil
  end
  local implied = type_text:find("signed") and "int" or ""
  local base, lanes = (words[1] or implied):match("^u?(%a+)(%d*)$")
  return #words <= 1 and BYTES[base] and LANES[lanes] and BYTES[base] * LANES[lanes] or nil
end

---@param text string? such as "global const float *dy; uint width;"
---@param limit integer
---@return hook_parameter[]
function user_source.parameters(text, limit)
  local parameters = {}
  local plain = (text or ""):gsub("/%*.-%*/", " "):gsub("//[^\n]*", " "):gsub("%s+", " ")
  for padded in plain:gmatch("[^;]*[^; ][^;]*") do
    local declaration = padded:match("^ ?(.-) ?$")
    local type_text, name = declaration:match("^([%w_ *]*[ *])([%a_][%w_]*)$")
    local bytes = name and #name <= MAX_NAME and argument_bytes(type_text)
    if not bytes then
      refuse.argument(
        "problem.parameters: '%s' is not one scalar, vector or global pointer of a built-in "
          .. "type, followed by its name (size_t and bool cannot be passed to a kernel)",
        declaration
      )
    elseif #parameters == limit then
      refuse.argument("problem.parameters: more than the limit of %d", limit)
    else
      parameters[#parameters + 1] = { name = name, type = type_text, bytes = bytes }
    end
  end
  return parameters
end

local DECLARATIONS = {
  "\n#define ([%w_]+)",
  "\n} ([%w_]+);",
  "\ntypedef [^\n{]* ([%w_]+);",
  "\n[%a_][^\n(=]* %*?([%w_]+)%(",
  "\nconstant [%w_]+ ([%w_]+)%[",
}

---Renames what we declare at file scope wherever the user's source has the same word.
---@param ours string
---@param theirs string
---@return string
local function step_aside(ours, theirs)
  local used, renamed = {}, {}
  for word in theirs:gmatch("[%a_][%w_]*") do
    used[word] = true
  end
  for _, pattern in ipairs(DECLARATIONS) do
    for name in ours:gmatch(pattern) do
      if used[name] and not name:find("^pscan_") and not name:find("^__") then
        renamed[name] = "pscan_own_" .. name
      end
    end
  end
  return (ours:gsub("[%w_]+", renamed))
end

---@param head string what the user's source may rely on
---@param theirs string
---@param ours string
---@return string
function user_source.join(head, theirs, ours)
  local lines = { head .. '#line 1 "source"', theirs, "" }
  for macro in ("\n" .. theirs):gmatch("\n[ \t]*#[ \t]*define[ \t]+([%w_]+)") do
    if not macro:find("^pscan_") then
      lines[#lines + 1] = "#undef " .. macro
    end
  end
  lines[#lines + 1] = '#line 1 "pscan"'
  lines[#lines + 1] = step_aside(ours, theirs)
  return table.concat(lines, "\n")
end

return user_source
