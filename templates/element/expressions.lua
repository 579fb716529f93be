-- Expressions that the element layer's templates share. Each leaves out a step that would do
-- nothing, so that a plain sum reads as one.

local types = require("templates.element.types.types")

local READS = {
  packed = "read_input(c->%s, p, n, whole)",
  strided = "%s_from(c, p, n, whole)",
  shelved = "shelved_%s(s, cell, ahead)",
}

---@param e element
---@param V vectors
---@param P form
---@param keeps_loops boolean over lanes, since a CPU compiles them much faster
---@param source "packed"|"strided"|"shelved" where elements are loaded from
---@return table<string, function>
return function(e, V, P, keeps_loops, source)
  local code = {}

  ---A function that returns one expression.
  ---@param signature string
  ---@param expression string
  ---@return string
  function code.define(signature, expression)
    return ("INLINE %s\n{\n    return %s;\n}"):format(signature, expression)
  end

  ---The head of a loop over the lanes l below n. On a GPU, a lane must not be picked at run time:
  ---that moves the vector to memory, and can crash Intel's compiler.
  ---@param n string
  ---@return string
  function code.each_lane(n)
    local form = keeps_loops and "NO_UNROLL for (uint l = 0; l < %s; l++)"
      or "UNROLL for (uint l = 0; l < WIDTH; l++) if (l < %s)"
    return form:format(n)
  end

  ---An index in memory. In reverse, a pointer is to its array's last element.
  ---@param position string
  ---@return string
  function code.at(position)
    return e.reverse and ("-(long)(%s)"):format(position) or position
  end

  ---The address of the `length` elements from a position on.
  ---@param array string
  ---@param position string
  ---@param length string
  ---@param reversed boolean
  ---@return string
  function code.address_of(array, position, length, reversed)
    return (reversed and "%s - (%s + %s - 1)" or "%s + %s"):format(array, position, length)
  end

  ---@param x string
  ---@param from element_type
  ---@param to element_type
  ---@param saturating string the function that does it from a float to an integer
  ---@return string
  function code.converted(x, from, to, saturating)
    return from.float and not to.float and ("%s(%s)"):format(saturating, x)
      or V.convert(x, from, to)
  end

  ---The pack that holds these accumulators.
  ---@param x string
  ---@return string
  function code.lifted(x)
    return P.make(e.op.lift("x", nil, V)) == "x" and x or ("lift(%s)"):format(x)
  end

  ---The accumulators that a pack holds.
  ---@param x string
  ---@return string
  function code.lowered(x)
    return e.op.lower(P.of("x"), V) == "x" and x or ("lower(%s)"):format(x)
  end

  ---The outputs from `position` on, as memory holds them. `lanes` has a bit for each real one.
  ---@param results string a pack; in a selection, its elements
  ---@param position string
  ---@param lanes string
  ---@return string
  function code.as_output(results, position, lanes)
    local x = e.op and code.lowered(results) or results
    if e.hooks.store then
      x = ("store_hook(c, %s, %s, %s)"):format(position, lanes, x)
    else
      x = code.converted(x, e.acc, e.before_narrowing, "saturate_output")
      x = e.op and e.op.output and e.op.output(x, P.of(results), V) or x
    end
    return e.output.storage and ("narrow_%s(%s)"):format(e.output.name, x) or x
  end

  ---The n elements of an array at the place p.
  ---@param array string
  ---@return string
  function code.elements(array)
    local x = READS[source]:format(array)
    return e.input.storage and ("widen_%s(%s)"):format(e.input.name, x) or x
  end

  ---Writes the outputs x at a sink's position.
  ---@param arguments string the position, their number, whether they are whole, and x
  ---@return string
  function code.write_outputs(arguments)
    return (e.writes_apart and "write_apart(c, %s)" or "write_output(c->output, %s)"):format(
      arguments
    )
  end

  ---@param exponent integer
  ---@return string literal of the accumulator's type
  function code.two_to(exponent)
    return ("0x1p%d%s"):format(exponent, e.acc.bytes == 4 and "f" or "")
  end

  code.stored = types.stored
  return code
end
