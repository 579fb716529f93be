-- Puts a user's OpenCL C before ours, as it is, so that neither can disturb the other.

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

---The struct of the hooks' parameters, and the source. Errors there name the user's own lines.
---@param source string
---@param parameters hook_parameter[]
---@return string
function user_source.text(source, parameters)
  local members = {}
  for index, parameter in ipairs(parameters) do
    members[index] = parameter.type .. parameter.name .. ";"
  end
  return table.concat({
    '#line 1 "parameters"',
    ("typedef struct { %s } pscan_env;"):format(
      #members > 0 and table.concat(members, " ") or "char unused;"
    ),
    '#line 1 "source"',
    source,
    "", -- in case the source ends with a backslash
    '#line 1 "pscan"',
  }, "\n") .. "\n"
end

---What goes before and after the user's text. Its macros are taken back for each word of ours, and
---what we declare gets a prefix. Neither depends on what the user wrote.
---@param words string[] every identifier in our code
---@param declared string[] our types and functions
---@return string before
---@return string after
function user_source.fence(words, declared)
  local listed, rows, prefixes = "   ", { "#define pscan_fence_words(DO) \\" }, {}
  for _, word in ipairs(words) do
    if not word:find("^pscan_") and not word:find("^_[_%u]") and word ~= "DO" then
      if #listed + #word > 92 then
        rows[#rows + 1], listed = listed .. " \\", "   "
      end
      listed = ("%s DO(%s)"):format(listed, word)
    end
  end
  rows[#rows + 1] = listed
  for _, name in ipairs(declared) do
    prefixes[#prefixes + 1] = ("#define %s pscan_own_%s\n"):format(name, name)
  end
  local before = table.concat(rows, "\n")
    .. "\n#define pscan_fence_pragma(text) _Pragma(#text)"
    .. "\n#define pscan_fence_save(word) pscan_fence_pragma(push_macro(#word))"
    .. "\n#define pscan_fence_restore(word) pscan_fence_pragma(pop_macro(#word))"
    .. "\npscan_fence_words(pscan_fence_save)\n"
  return before, "pscan_fence_words(pscan_fence_restore)\n" .. table.concat(prefixes)
end

return user_source
