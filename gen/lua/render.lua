-- The strict template renderer. A line that starts with @ is Lua, and $(expression) stands for
-- a string or an integer. Each template line becomes one Lua line, so errors name the right one.

local render = {}

local STANDARD = { ipairs = ipairs, math = math, string = string, table = table }

---@param line string
---@return string? statement nil if a $( is not closed
local function compile_line(line)
  local code = line:match("^%s*@(.*)$")
  if code then
    return code
  elseif not line:find("$(", 1, true) then
    return ("__line(%q);"):format(line)
  end
  local pieces, position = {}, 1
  for first, expression, after in line:gmatch("()%$(%b())()") do
    pieces[#pieces + 1] = ("%q, __text(%s, %q), "):format(
      line:sub(position, first - 1),
      expression,
      expression
    )
    position = after
  end
  if line:find("$(", position, true) then
    return nil
  end
  return ("__line(%s%q);"):format(table.concat(pieces), line:sub(position))
end

---@param value any
---@param expression string
---@return string|integer
local function as_text(value, expression)
  if type(value) ~= "string" and math.type(value) ~= "integer" then
    local kind = math.type(value) or type(value)
    error(("$%s is a %s, not a string or an integer"):format(expression, kind), 2)
  end
  return value
end

---@alias template fun(scope: table, line: function, text: function)

---@param text string
---@param name string
---@return template
function render.compile(text, name)
  local lines = {}
  local position = text:sub(1, 3) == "\xEF\xBB\xBF" and 4 or 1
  -- With plain searches, since patterns here would add much to the time to a program's first scan.
  while position <= #text do
    local stop = text:find("\n", position, true) or #text + 1
    local line = text:sub(position, text:sub(stop - 1, stop - 1) == "\r" and stop - 2 or stop - 1)
    position = stop + 1
    lines[#lines + 1] = compile_line(line)
      or error(("%s:%d: $( is never closed"):format(name, #lines + 1), 0)
  end
  local code = "local _ENV, __line, __text = ...; " .. table.concat(lines, "\n")
  local template, message = load(code, "@" .. name, "t")
  return template or error(message, 0)
end

---Renders a template. It sees `names`, and include(name, more_names) to render another in place.
---@param find fun(name: string): template
---@param name string
---@param names table<string, any>
---@return string[] lines
function render.lines(find, name, names)
  local lines = {}
  local function add_line(first, ...)
    local line = ... and table.concat({ first, ... }) or first
    if ... and line:find("\n", 1, true) then -- an expression may stand for several lines
      for each in (line .. "\n"):gmatch("(.-)\n") do
        add_line(each)
      end
    elseif line ~= "" or lines[#lines] ~= "" then
      lines[#lines + 1] = line
    end
  end

  ---@param included string
  ---@param more table<string, any>?
  local function include(included, more)
    local layers = { more or {}, names, STANDARD }
    local scope = setmetatable({ include = include }, {
      __index = function(_, key)
        for _, layer in ipairs(layers) do
          if layer[key] ~= nil then
            return layer[key]
          end
        end
        error(("unknown name '%s'"):format(key), 2)
      end,
      __newindex = function(_, key)
        error(("'%s' is assigned without 'local'"):format(key), 2)
      end,
    })
    find(included)(scope, add_line, as_text)
  end

  include(name)
  return lines
end

return render
