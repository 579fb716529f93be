-- One launch for GPUs: each tile is read once, and learns its carry from status words.

local F = require("gen.lua.formula")
local limits = require("templates.limits")
local status = require("templates.carry.status")
local tile = require("templates.skeleton.tile.tile")

local OPTIONS = { waits = true }

---@type algorithm
return {
  needs = {
    ["64-bit atomics"] = function(request)
      return request.device.atomics64
    end,
    ["a flat array or long rows"] = tile.serves,
    -- A waiter's words may mix with the owner's, so both must reach the same bits.
    ["totals that are exact, in the fixed order, or one word wide"] = function(request)
      local value = request.value
      return request.target.groups_finish or value.ordered or value.exact or value.words == 1
    end,
  },
  preference = function(request)
    return request.target.groups_finish and 30 or 4
  end,
  parameters = {
    tile.parameters(OPTIONS),
    {
      params = {
        {
          name = "carry",
          values = function(_, request)
            local may_look_back = request.output.takes_results
              and not (request.value.ordered or request.address.ragged)
            return may_look_back and { "look_back", "tree" } or { "tree" }
          end,
        },
        {
          name = "status_padding",
          values = { 8, 32, 128 },
          default = function(v, request)
            return tile.elements(v) * request.input.bytes >= 16384 and 128 or 32
          end,
        },
      },
    },
  },
  launches = function(v, request)
    local words = request.value.words * (v.carry == "look_back" and 2 or 1)
    local slot_bytes = (words * 8 + v.status_padding - 1) // v.status_padding * v.status_padding
    local tiles, slots = tile.count(v, request), tile.per_line(v, request)
    if v.carry == "tree" then
      slots = slots + F.divide_up(slots, limits.warp - 1) -- for its upper levels
    end
    local all_slots = request.address.many_lines and F.outer * slots or slots
    return tile.launches(v, request, OPTIONS, {
      names = {
        slot_words = slot_bytes // 8,
        slots_per_line = F.code(slots),
        status_header_words = status.header_words,
      },
      steps = { tile.step(v, "scan", F.max(tiles, 1)) },
      status_bytes = status.bytes(tiles, all_slots, slot_bytes // 8),
    })
  end,
}
