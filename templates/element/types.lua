-- The element types, as OpenCL C knows them.

local types = {}

---@class element_type
---@field c string the type in expressions
---@field stored string the type in memory
---@field bytes integer in memory
---@field float? boolean
---@field signed? boolean
---@field half? boolean
---@field custom? boolean

local SIGNED = { [1] = "char", [2] = "short", [4] = "int", [8] = "long" }

---@param bytes integer
---@param signed boolean?
---@return element_type
function types.integer(bytes, signed)
  local name = (signed and "" or "u") .. SIGNED[bytes]
  return { c = name, stored = name, bytes = bytes, signed = signed }
end

local FLOATS = {
  f16 = { c = "float", stored = "ushort", bytes = 2, float = true, half = true },
  f32 = { c = "float", stored = "float", bytes = 4, float = true },
  f64 = { c = "double", stored = "double", bytes = 8, float = true },
}

---@param name string such as "i32"
---@param value_size integer
---@return element_type
function types.named(name, value_size)
  if name == "custom" then
    return { c = "pscan_value", stored = "pscan_value", bytes = value_size, custom = true }
  end
  local bits = math.tointeger(tonumber(name:sub(2)))
  return FLOATS[name] or types.integer(bits // 8, name:sub(1, 1) == "i")
end

---@param kind element_type
---@return boolean
function types.is_integer(kind)
  return not kind.float and not kind.custom
end

---The initialiser of a union of lanes and bytes. NVIDIA's driver 470 takes no {0} for a struct.
---@param kind element_type
---@return string
function types.zero(kind)
  return kind.custom and "{.bytes = {0}}" or "{0}"
end

return types
