-- Lays out one definition for a reader. Templates must keep each statement on a line of its own,
-- since parts of it come and go; only here is it known what is short enough to share a line.

local COLUMNS = 120

---@param head string
---@param body string
---@param ending string
---@return string? both nil if they do not fit one line
local function joined(head, body, ending)
  local both = ("%s %s%s"):format(head, body:match("%S.*"), ending)
  return #both <= COLUMNS and not both:find("//", 1, true) and both or nil
end

---Whether `line` is the whole body of the if, else or loop `head`.
---@param head string
---@param line string
---@return boolean
local function is_body_of(head, line)
  return line:byte(-1) == 59
    and head:byte() == 32
    and (head:byte(-1) == 41 or head:find(" else$") ~= nil) -- ; and )
end

---@param lines string[]
---@param first_code integer the first line after the comment
---@return string[]
return function(lines, first_code)
  local laid = {}
  for _, line in ipairs(lines) do
    local head = laid[#laid]
    local both = line == "{" and head .. " {"
      or head and is_body_of(head, line) and joined(head, line, "")
    laid[both and #laid or #laid + 1] = both or line
    local is_loop_of_else = both and line ~= "{" and (laid[#laid - 1] or ""):find("^ +else$")
    local all = is_loop_of_else and joined(laid[#laid - 1], laid[#laid], "")
    if all then
      laid[#laid - 1], laid[#laid] = all, nil
    end
  end
  local is_short = #laid == first_code + 2 and laid[#laid] == "}"
  local whole = is_short and joined(laid[first_code], laid[first_code + 1], " }")
  if whole then
    laid[first_code], laid[first_code + 1], laid[first_code + 2] = whole, nil, nil
  end
  return laid
end
