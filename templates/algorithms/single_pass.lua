-- One launch for GPUs: each tile is read once, and learns its carry from status words.

local F = require("gen.lua.formula")
local status = require("templates.carry.status")
local tile = require("templates.skeleton.tile.tile")

local OPTIONS = { waits = true }

---@type algorithm
return {
  needs = {
    ["64-bit atomics"] = function(request)
      return request.device.atomics64
    end,
    ["lines that may be longer than a tile"] = function(request)
      local is_bulky = request.shape == "short" and request.value.bytes > 8
      return tile.serves(request) or request.address.columns or is_bulky
    end,
  },
  preference = function(request)
    return request.device.seldom_stalls and 20 or 4
  end,
  parameters = tile.parameters(OPTIONS, {
    params = {
      {
        name = "carry",
        values = function(_, request)
          local may_look_back = request.output.takes_results
            and request.value.neutral_may_lead
            and not (request.value.ordered or request.address.ragged or request.address.columns)
          return may_look_back and { "look_back", "tree" } or { "tree" }
        end,
      },
      {
        name = "status_padding",
        values = { 8, 32, 128 },
        default = function(v, request)
          return tile.elements(v) * request.input.bytes >= 16384 and 128 or 32
        end,
        when = function(_, request)
          return not request.address.columns
        end,
      },
      {
        name = "radix",
        values = { 2, 4, 8 },
        default = function(_, request) -- a work-item holds the status words of that many tiles
          return request.target.held_bytes // (8 * request.value.words)
        end,
        when = function(_, request)
          return request.address.columns
        end,
      },
    },
  }),
  launches = function(v, request)
    local tiling = tile.tiling(v, request)
    local words = request.value.words * (v.carry == "look_back" and 2 or 1)
    local slot_words = tiling.width and tiling.width * words
      or F.divide_up(words * 8, v.status_padding) * (v.status_padding // 8)
    local slots = tiling.parts
    if v.carry == "tree" then
      slots = slots + F.divide_up(slots, (v.radix or tile.warp(v)) - 1) -- for its upper levels
    end
    return tile.launches(v, request, OPTIONS, {
      names = { slot_words = F.code(slot_words), status_header_words = status.header_words },
      settings = { slots = slots },
      steps = { tile.step(v, "scan", F.max(tiling.tracks * tiling.parts, 1)) },
      status_bytes = status.bytes(tiling.parts, tiling.tracks * slots, slot_words),
    })
  end,
}
