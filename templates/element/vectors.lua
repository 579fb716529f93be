-- OpenCL C expressions on vectors of one width. Width 1 gives plain scalars, so that templates
-- need no second version for it.

local types = require("templates.element.types")

---@param width integer
---@return vectors
return function(width)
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

  ---@param scalar string
  ---@return string
  function V.type(scalar)
    return scalar .. V.suffix
  end

  ---@param scalar string
  ---@param x string
  ---@return string
  function V.splat(scalar, x)
    return width == 1 and x or ("(%s)((%s)(%s))"):format(V.type(scalar), scalar, x)
  end

  ---@param scalar string
  ---@param each fun(lane: integer): string|integer
  ---@return string
  function V.build(scalar, each)
    return ("(%s)(%s)"):format(V.type(scalar), over_lanes(each, ", "))
  end

  ---Joins shorter vectors of one length.
  ---@param scalar string
  ---@param parts string separated by commas, and holding none
  ---@param device device
  ---@return string
  function V.join(scalar, parts, device)
    local count = select(2, parts:gsub(",", "")) + 1
    if count == width or not device.is_simulator then
      return ("(%s)(%s)"):format(V.type(scalar), parts)
    end
    -- A literal leaves lanes undefined on the way, and those can crash Oclgrind.
    local union = "(union { %s%d parts[%d]; %s whole; }){{%s}}.whole"
    return union:format(scalar, width // count, count, V.type(scalar), parts)
  end

  ---@param x string
  ---@param lane integer
  ---@return string
  function V.lane(x, lane)
    return width == 1 and x or ("%s.s%x"):format(x, lane)
  end

  ---@param x string
  ---@param source fun(lane: integer): integer
  ---@return string
  function V.swizzle(x, source)
    local digits = over_lanes(function(lane)
      return ("%x"):format(source(lane))
    end, "")
    return width == 1 and x or x .. ".s" .. digits
  end

  ---@param x string
  ---@return string
  function V.flip(x)
    return V.swizzle(x, function(lane)
      return width - 1 - lane
    end)
  end

  ---A condition for ?: between vectors of `bytes`-wide lanes.
  ---@param bytes integer
  ---@param test string with `lane` for the lane numbers and scalars in braces: "lane < {n}"
  ---@return string
  function V.lanes_where(bytes, test)
    local lanes, cast = "0", "(%1)"
    if width > 1 then
      local scalar = types.integer(bytes, true).c
      lanes, cast = ("(%s)(LANES)"):format(V.type(scalar)), "(" .. scalar .. ")(%1)"
    end
    return "(" .. test:gsub("lane", lanes):gsub("{(.-)}", cast) .. ")"
  end

  ---Each lane takes the one before it, and lane 0 takes the last of `before`.
  ---@param bytes integer
  ---@param before string
  ---@param x string
  ---@return string
  function V.shift(bytes, before, x)
    if width == 1 then
      return before
    end
    -- As two rotations, one of which the previous shift has already made.
    local function rotate(lane)
      return (lane - 1) % width
    end
    local first = V.lanes_where(bytes, "lane == {0}")
    return ("%s ? %s : %s"):format(first, V.swizzle(before, rotate), V.swizzle(x, rotate))
  end

  ---Integers wrap. A float must be in the range of an integer type.
  ---@param x string
  ---@param from element_type
  ---@param to element_type
  ---@return string
  function V.convert(x, from, to)
    if from.c == to.c then
      return x
    elseif width == 1 then
      return ("(%s)(%s)"):format(to.c, x)
    end
    return ("CONVERT(%s, %s)"):format(V.type(to.c), x)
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

  V.lane_numbers = over_lanes(function(lane)
    return lane
  end, ", ")
  V.lane_bits = over_lanes(function(lane)
    return 1 << lane
  end, ", ")
  return V
end
