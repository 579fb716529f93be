-- The parameters that every skeleton has: the lanes in a pack, and the packs of a work-item.

local limits = require("templates.limits")
local powers = require("templates.skeleton.powers")

local packs = {}

---@param default fun(v: variant, request: request): integer
---@param wants_scalars? fun(request: request): boolean
---@return parameter
function packs.vector_width(default, wants_scalars)
  return {
    name = "vector_width",
    values = function(_, request)
      local widest = wants_scalars and wants_scalars(request) and 1 or request.value.widest_pack
      return powers.between(1, widest)
    end,
    default = default,
  }
end

---@param counts integer[] of packs
---@param default fun(v: variant, request: request): integer in packs
---@return parameter
function packs.items_per_thread(counts, default)
  assert(counts[#counts] <= limits.packs, "the templates unroll no more than limits.packs")
  return {
    name = "items_per_thread",
    values = function(v)
      local items = {}
      for index, count in ipairs(counts) do
        items[index] = count * v.vector_width
      end
      return items
    end,
    default = function(v, request)
      return default(v, request) * v.vector_width
    end,
  }
end

return packs
