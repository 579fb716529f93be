-- Writes the C table of gen/embedded.h to standard output: lua embed.lua FILE...
-- NAME=FILE embeds a file under another path. `lua embed.lua --bytes FILE` writes only the
-- initializer of one NUL-terminated array.

---@param path string
---@return string initializer
---@return integer length
local function c_bytes(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("a")
  file:close()
  local lines = {}
  for first = 1, #text, 32 do
    lines[#lines + 1] = table.concat({ text:byte(first, first + 31) }, ",") .. ","
  end
  return table.concat(lines, "\n") .. "0", #text
end

if arg[1] == "--bytes" then
  print((c_bytes(arg[2])))
  return
end

local entries = {}
print('#include "gen/embedded.h"')
for index, argument in ipairs(arg) do
  local name, path = argument:match("^(.-)=(.*)$")
  local bytes, length = c_bytes(path or argument)
  print(("static const unsigned char file%d[] = {\n%s};"):format(index, bytes))
  entries[index] = ('{"%s", (const char *)file%d, %d},'):format(name or argument, index, length)
end
print("const embedded_file embedded_files[] = {")
print(table.concat(entries, "\n"))
print("{NULL, NULL, 0}};")
