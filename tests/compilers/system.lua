-- Files and commands.

local system = {}

---@param path string
---@return string
function system.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("a")
  file:close()
  return text
end

---@param path string
---@param text string
function system.write(path, text)
  assert(assert(io.open(path, "wb")):write(text)):close()
end

---@param word string
---@return string
function system.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

-- Returns what a command prints. One that fails ends the run.
---@param command string
---@return string
function system.run(command)
  local pipe = assert(io.popen(command))
  local output = pipe:read("a")
  assert(pipe:close(), "failed: " .. command)
  return output
end

return system
