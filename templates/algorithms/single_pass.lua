-- One launch for GPUs: each tile is read once, and learns its carry from status words.

local F = require("gen.lua.formula")
local tile = require("templates.skeleton.tile")

---@type algorithm
return {
  needs = {
    ["64-bit atomics"] = function(job)
      return job.device.atomics64
    end,
    ["a flat array or long rows"] = tile.serves,
    -- A waiter's words may mix with the owner's, so both must reach the same bits.
    ["totals that are exact, in the fixed order, or one word wide"] = function(job)
      local e = job.element
      return job.device.ptx or e.fixed_order or not e.op.rounds or e.value_words == 1
    end,
  },
  preference = function(job)
    return job.device.ptx and 30 or 4
  end,
  parts = {
    tile.part,
    {
      params = {
        {
          name = "carry",
          values = function(_, job)
            local e = job.element
            return (e.fixed_order or e.totals_only) and { "tree" } or { "look_back", "tree" }
          end,
        },
        {
          name = "status_padding",
          values = { 8, 32, 128 },
          default = function(v, job)
            return tile.elements(v) * job.element.input.bytes >= 16384 and 128 or 32
          end,
        },
      },
    },
  },
  launches = function(v, job)
    local words = job.element.value_words * (v.carry == "look_back" and 2 or 1)
    local slot_bytes = (words * 8 + v.status_padding - 1) // v.status_padding * v.status_padding
    local tiles = F.outer * tile.per_line(v)
    return {
      names = { slot_words = slot_bytes // 8 },
      stands_in = not job.device.ptx,
      steps = { tile.step(v, "scan", F.max(tiles, 1)) },
      status_bytes = F.above(tiles, 1) * ((tiles + F.divide_up(tiles, 31)) * slot_bytes + 128),
    }
  end,
}
