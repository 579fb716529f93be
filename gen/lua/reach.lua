-- Keeps of rendered OpenCL C only what its kernels reach. It relies on how templates are laid out:
-- each definition starts in the first column, below its own comment.

local typeset = require("gen.lua.typeset")

local reach = {}

---One macro, type, function or table; or an #if block of macros.
---@class definition
---@field lines string[] with its comment
---@field first_code integer its first line after the comment
---@field names string[]
---@field is_macro? boolean
---@field is_empty? boolean a macro with parameters that does nothing
---@field is_heading? boolean a comment that stands on its own
---@field follows_gap? boolean

---@param line string
---@return string
local function without_comment(line)
  local comment = line:find("//", 1, true)
  return comment and line:sub(1, comment - 1):match("^(.*%S)") or comment and "" or line
end

---@param code string[] a declaration
---@return string
local function declared_name(code)
  if code[1]:find("^typedef") then
    return code[#code]:match("([%w_]+);$")
  end
  local head = code[1]:gsub("^KERNEL%b()", "")
  return head:match("([%w_]+)[(%[]")
end

---@param lines string[]
---@param comment integer where its comment starts
---@param first integer where its code starts
---@return integer last
---@return definition
local function read_definition(lines, comment, first)
  local last, names, depth = first, {}, 0
  local is_macro = lines[first]:byte() == 35 -- #
  local function found(is_empty)
    local own = table.move(lines, comment, last, 1, {})
    return last,
      {
        lines = own,
        first_code = first - comment + 1,
        names = names,
        is_macro = is_macro,
        is_empty = is_empty,
      }
  end
  while true do
    local line = without_comment(lines[last])
    if is_macro then
      names[#names + 1] = line:match("^#define ([%w_]+)")
      depth = depth + (line:find("^#if") and 1 or line:find("^#endif") and -1 or 0)
      if depth == 0 and line:byte(-1) ~= 92 then -- \
        return found(last == first and line:find("^#define [%w_]+%b()$") ~= nil)
      end
    elseif line:byte() ~= 32 and line:byte() ~= 35 and line:find("[;}]$", -1) then
      names[1] = declared_name({ lines[first], line })
      return found(false)
    elseif last == #lines then
      error("this definition never ends: " .. lines[first])
    end
    last = last + 1
  end
end

---@param lines string[]
---@return definition[]
function reach.split(lines)
  local definitions, first, index, follows_gap = {}, 1, 1, false
  while index <= #lines do
    local line = lines[index]
    if line == "" then
      if first < index then
        local heading = table.move(lines, first, index - 1, 1, {})
        definitions[#definitions + 1] =
          { lines = heading, first_code = #heading + 1, names = {}, is_heading = true }
      end
      first, follows_gap = index + 1, true
    elseif not line:find("^//") and not line:find("^#pragma") then
      local last, definition = read_definition(lines, first, index)
      definition.follows_gap = follows_gap
      definitions[#definitions + 1] = definition
      first, index, follows_gap = last + 1, last, false
    end
    index = index + 1
  end
  return definitions
end

---Drops the statements that only call an empty macro, unless they are the body of an if or a loop.
---@param definition definition
---@param empty table<string, boolean>
local function drop_empty_calls(definition, empty)
  local kept = {}
  for _, line in ipairs(definition.lines) do
    local is_empty = empty[line:match("^ +([%w_]+)%b();$")]
    if not (is_empty and without_comment(kept[#kept]):find("[;{}]$")) then
      kept[#kept + 1] = line
    end
  end
  definition.lines = kept
end

---@param definitions definition[]
---@param roots string[]
---@return definition[] reached in their order
---@return string[] words every identifier in their code, once
function reach.from(definitions, roots)
  local by_name, empty, reached, words, seen = {}, {}, {}, {}, {}
  for _, definition in ipairs(definitions) do
    for _, name in ipairs(definition.names) do
      by_name[name] = by_name[name] or {}
      table.insert(by_name[name], definition)
      empty[name] = definition.is_empty
    end
  end

  local function visit(word)
    seen[word], words[#words + 1] = true, word
    for _, definition in ipairs(by_name[word] or {}) do
      if not reached[definition] then
        reached[definition] = true
        drop_empty_calls(definition, empty)
        for index = definition.first_code, #definition.lines do
          for next_word in without_comment(definition.lines[index]):gmatch("%f[%w_][%a_][%w_]*") do
            if not seen[next_word] then
              visit(next_word)
            end
          end
        end
      end
    end
  end
  for _, root in ipairs(roots) do
    if not seen[root] then
      visit(root)
    end
  end

  local kept, heading, follows_gap = {}, nil, false
  for _, definition in ipairs(definitions) do
    follows_gap = follows_gap or definition.follows_gap == true
    if definition.is_heading then
      heading = definition
    elseif reached[definition] then
      kept[#kept + 1] = heading
      definition.follows_gap = follows_gap and not heading
      kept[#kept + 1], heading, follows_gap = definition, nil, false
    end
  end
  return kept, words
end

---@param definitions definition[]
---@return string text for people, in paragraphs that each start with a comment
---@return string code with no comments or indentation, which compilers and hashes get
function reach.join(definitions)
  local text, code = {}, {}
  for _, definition in ipairs(definitions) do
    local lines = typeset(definition.lines, definition.first_code)
    local starts_paragraph = definition.follows_gap and lines[1]:find("^//") and #lines > 3
    if #text > 0 and (definition.is_heading or starts_paragraph) then
      text[#text + 1] = ""
    end
    table.move(lines, 1, #lines, #text + 1, text)
    for _, line in ipairs(definition.lines) do
      code[#code + 1] = without_comment(line):match("%S.*")
    end
  end
  return table.concat(text, "\n") .. "\n", table.concat(code, "\n") .. "\n"
end

return reach
