-- What a value and a pack hold, and expressions that take them apart and put them together.
-- With one member, either is that member itself and no struct.

local types = require("templates.element.types.types")

local layout = {}

---@alias field_expression fun(kind: element_type, name: string, neutral: string): string?

---@class form
---@field name "value"|"pack"
---@field members { name: string, c: string, note: string? }[]
---@field of fun(x: string): fields
---@field make fun(parts: fields): string members left out are zero
---@field by_field fun(each: field_expression, rest: fields?): fields
---@field from_lanes fun(kind: element_type, name: string): string a field from the array `lanes`
---@field outputs fun(x: string): string? how many there are up to a pack's end
---@field V vectors

local NOTES = {
  head = "-1 if a segment starts within it",
  scale = "a power of two by which the product is larger than it seems",
  is_settled = "nothing before it can change its results",
  rank = "outputs within a value, or before a pack",
  kept = "a bit for each lane that is an output",
  cargo = "the elements, which nothing combines",
}

---The fields that have a lane for each value of a pack.
---@param e element
---@return field[]
function layout.lane_fields(e)
  local fields = e.op and table.move(e.op.fields, 1, #e.op.fields, 1, {}) or {}
  if e.has_heads then
    fields[#fields + 1] = { name = "head", type = e.mask, neutral = "0" }
  end
  return fields
end

---An upper bound of a struct's size, since a custom type's alignment is not known here.
---@param sizes integer[]
---@return integer
local function struct_bytes(sizes)
  local size, alignment = 0, 1
  for _, bytes in ipairs(sizes) do
    local own = bytes & -bytes
    size, alignment = (size + own - 1) // own * own + bytes, math.max(alignment, own)
  end
  return (size + alignment - 1) // alignment * alignment
end

---@param e element
---@param width integer? of a pack; nil for a value
---@return integer
function layout.bytes(e, width)
  local sizes = {}
  for index, field in ipairs(e.fields) do
    sizes[index] = field.type.bytes * (width or 1)
  end
  sizes[#sizes + 1] = width and not e.op and e.acc.bytes * width or nil
  sizes[#sizes + 1] = e.selects and 8 or nil
  sizes[#sizes + 1] = width and e.selects and 4 or nil
  sizes[#sizes + 1] = width and e.op and e.op.fades and e.acc.bytes * width or nil
  return struct_bytes(sizes)
end

---@param e element
---@param name "value"|"pack"
---@param V vectors
---@return form
function layout.form(e, name, V)
  local members = {}
  local function add(member, c)
    members[#members + 1] = { name = member, c = c, note = NOTES[member] }
  end
  for _, field in ipairs(e.fields) do
    add(field.name, V.type(field.type))
  end
  if name == "pack" and not e.op then
    add("cargo", V.type(e.acc))
  end
  if name == "pack" and e.op and e.op.fades then
    add("is_settled", V.type(types.integer(e.acc.bytes, true)))
  end
  if e.selects then
    add("rank", types.integer(8, false).c)
  end
  if name == "pack" and e.selects then
    add("kept", "uint")
  end

  local function of(x)
    local parts = {}
    for _, member in ipairs(members) do
      parts[member.name] = #members == 1 and x or x .. "." .. member.name
    end
    return parts
  end

  local function make(parts)
    if #members == 1 then
      return parts[members[1].name]
    end
    local listed = {}
    for _, member in ipairs(members) do
      local part = parts[member.name]
      listed[#listed + 1] = part and (".%s = %s"):format(member.name, part) or nil
    end
    return ("(%s){%s}"):format(name, table.concat(listed, ", "))
  end

  local function by_field(each, rest)
    local parts = {}
    for member, part in pairs(rest or {}) do
      parts[member] = part
    end
    for _, field in ipairs(e.fields) do
      parts[field.name] = each(field.type, field.name, field.neutral)
    end
    return parts
  end

  local function from_lanes(kind, field)
    local is_plain = #e.fields == 1 and not e.selects
    return V.build(kind, function(lane)
      return ("lanes[%d]%s"):format(lane, is_plain and "" or "." .. field)
    end)
  end

  local function outputs(x)
    return e.selects and ("%s.rank + popcount(%s.kept)"):format(x, x) or nil
  end

  return {
    name = name,
    members = members,
    of = of,
    make = make,
    by_field = by_field,
    from_lanes = from_lanes,
    outputs = outputs,
    V = V,
  }
end

return layout
