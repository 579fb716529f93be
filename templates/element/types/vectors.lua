-- OpenCL C expressions on vectors of one width. Width 1 gives plain scalars, and a custom type a
-- struct of lanes, so that templates need no second version for either. Operands may be repeated,
-- so they should be names.

local types = require("templates.element.types.types")

---@param width integer
---@param target target
---@return vectors
return function(width, target)
  ---@class vectors
  local V = { width = width, suffix = width == 1 and "" or ("%d"):format(width) }

  ---@param each fun(lane: integer): string|integer
  ---@param separator string
  ---@return string
  local function over_lanes(each, separator)
    local items = {}
    for lane = 0, width - 1 do
      items[lane + 1] = each(lane)
    end
    return table.concat(items, separator)
  end

  ---@param kind element_type
  ---@return string
  function V.type(kind)
    return kind.custom and width > 1 and "custom_lanes" or kind.c .. V.suffix
  end

  ---@param kind element_type
  ---@param each fun(lane: integer): string|integer
  ---@return string
  function V.build(kind, each)
    local form = width == 1 and "%.0s%s" or kind.custom and "((%s){{%s}})" or "(%s)(%s)"
    return form:format(V.type(kind), over_lanes(each, ", "))
  end

  ---@param kind element_type
  ---@param x string a scalar, which is converted to the type
  ---@return string
  function V.splat(kind, x)
    if width == 1 or kind.custom then
      return V.build(kind, function()
        return x
      end)
    end
    return ("(%s)(%s)"):format(V.type(kind), x)
  end

  ---@param kind element_type
  ---@param x string
  ---@param lane integer
  ---@return string
  function V.lane(kind, x, lane)
    return width == 1 and x or (kind.custom and "%s.lane[%d]" or "%s.s%x"):format(x, lane)
  end

  ---@param kind element_type
  ---@param x string
  ---@param source fun(lane: integer): integer
  ---@return string
  function V.swizzle(kind, x, source)
    if width == 1 or kind.custom then
      return V.build(kind, function(lane)
        return V.lane(kind, x, source(lane))
      end)
    end
    return x
      .. ".s"
      .. over_lanes(function(lane)
        return ("%x"):format(source(lane))
      end, "")
  end

  ---@param kind element_type
  ---@param x string
  ---@return string
  function V.flip(kind, x)
    return V.swizzle(kind, x, function(lane)
      return width - 1 - lane
    end)
  end

  ---Joins shorter vectors of one length.
  ---@param kind element_type
  ---@param parts string[]
  ---@return string
  function V.join(kind, parts)
    local listed = table.concat(parts, ", ")
    if #parts == width or not target.joins_by_union then
      return ("(%s)(%s)"):format(V.type(kind), listed)
    end
    -- A literal leaves lanes undefined on the way, and those can crash Oclgrind.
    local union = "(union { %s%d parts[%d]; %s whole; }){{%s}}.whole"
    return union:format(kind.c, width // #parts, #parts, V.type(kind), listed)
  end

  ---@param kind element_type
  ---@param condition fun(lane: integer): string
  ---@param a string
  ---@param b string
  ---@return string
  local function choose_by_lane(kind, condition, a, b)
    return V.build(kind, function(lane)
      return ("%s ? %s : %s"):format(condition(lane), V.lane(kind, a, lane), V.lane(kind, b, lane))
    end)
  end

  ---Takes `a` in the lanes where the mask is set, and `b` elsewhere.
  ---@param kind element_type
  ---@param mask string with lanes as wide as the type's; of chars for a custom type
  ---@param a string
  ---@param b string
  ---@return string
  function V.choose(kind, mask, a, b)
    if not kind.custom then
      return ("%s ? %s : %s"):format(mask, a, b)
    end
    return choose_by_lane(kind, function(lane)
      return V.lane(types.integer(1, true), mask, lane)
    end, a, b)
  end

  ---Takes `a` in the lanes that pass a test, and `b` elsewhere.
  ---@param kind element_type
  ---@param test string with `lane` for the lane's number and scalars in braces: "lane < {n}"
  ---@param a string
  ---@param b string
  ---@return string
  function V.where(kind, test, a, b)
    if width == 1 or kind.custom then
      return choose_by_lane(kind, function(lane)
        return (test:gsub("lane", tostring(lane)):gsub("[{}]", ""))
      end, a, b)
    end
    local lanes = types.integer(kind.bytes, true)
    local condition = test:gsub("lane", "(" .. V.type(lanes) .. ")(LANES)")
    condition = condition:gsub("{(.-)}", function(scalar)
      local is_plain = kind.bytes >= 4 and scalar:find("^%d+$")
      return is_plain and scalar or ("(%s)(%s)"):format(lanes.c, scalar)
    end)
    return V.choose(kind, condition, a, b)
  end

  ---Each lane takes the one before it, and lane 0 takes the last of `before`.
  ---@param kind element_type
  ---@param before string
  ---@param x string
  ---@return string
  function V.shift(kind, before, x)
    if width == 1 or kind.custom then
      return V.build(kind, function(lane)
        return V.lane(kind, lane == 0 and before or x, (lane - 1) % width)
      end)
    end
    -- As two rotations, one of which the previous shift has already made.
    local function rotate(lane)
      return (lane - 1) % width
    end
    return V.where(kind, "lane == {0}", V.swizzle(kind, before, rotate), V.swizzle(kind, x, rotate))
  end

  ---Integers wrap. A float must be in the range of an integer type.
  ---@param x string
  ---@param from element_type
  ---@param to element_type
  ---@return string
  function V.convert(x, from, to)
    if from.c == to.c then
      return x
    end
    return (width == 1 and "(%s)(%s)" or "CONVERT(%s, %s)"):format(V.type(to), x)
  end

  ---The same bits as another type.
  ---@param x string
  ---@param from element_type
  ---@param to element_type
  ---@return string
  function V.reinterpret(x, from, to)
    return from.c == to.c and x or ("as_%s(%s)"):format(V.type(to), x)
  end

  ---The outcome of a comparison as lanes of -1 and 0, which scalars give as 1 and 0.
  ---@param comparison string
  ---@param from_bytes integer
  ---@param to element_type
  ---@return string
  function V.mask(comparison, from_bytes, to)
    if width == 1 then
      return ("-(%s)"):format(comparison)
    end
    return V.convert(comparison, types.integer(from_bytes, true), to)
  end

  ---A type whose lanes can be indexed at run time: `all` is the vector, and `lane` the array.
  ---@param kind element_type
  ---@return string
  function V.union(kind)
    local bytes = kind.custom and (" uchar bytes[WIDTH * %d];"):format(kind.bytes) or ""
    return ("union { %s all; %s lane[WIDTH];%s }"):format(V.type(kind), kind.c, bytes)
  end

  ---The initialiser of such a union. NVIDIA's driver 470 takes no {0} for a struct within one.
  ---@param kind element_type
  ---@return string
  function V.zero(kind)
    return kind.custom and "{.bytes = {0}}" or "{0}"
  end

  ---@param kind element_type
  ---@return string vector whose lane l is 2 to the l
  function V.lane_bits(kind)
    return V.build(kind, function(lane)
      return 1 << lane
    end)
  end

  V.lane_numbers = over_lanes(function(lane)
    return lane
  end, ", ")
  return V
end
