-- Short rows on GPUs: a tile holds many whole rows, so there is nothing to carry.

local F = require("gen.lua.formula")
local limits = require("templates.limits")
local tile = require("templates.skeleton.tile.tile")

local OPTIONS = { whole_lines = true }

---@type algorithm
return {
  needs = {
    ["short rows along an axis"] = function(request)
      return limits.longest_row[request.shape] ~= nil
    end,
  },
  preference = function(request)
    return request.device.is_cpu and 2 or 30
  end,
  parameters = tile.parameters(OPTIONS, {
    rules = {
      ["a tile holds the longest row"] = function(v, request)
        return tile.elements(v) >= limits.longest_row[request.shape]
      end,
    },
  }),
  launches = function(v, request)
    local groups = F.max(tile.tiling(v, request).tracks, 1)
    return tile.launches(v, request, OPTIONS, { steps = { tile.step(v, "scan", groups) } })
  end,
}
