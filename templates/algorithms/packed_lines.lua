-- Short rows on GPUs: a tile holds many whole rows, so there is nothing to carry.

local F = require("gen.lua.formula")
local tile = require("templates.skeleton.tile")

---@type algorithm
return {
  needs = {
    ["short rows along an axis"] = function(job)
      return job.shape == "tiny" or job.shape == "short"
    end,
  },
  preference = function(job)
    return job.device.is_cpu and 2 or 30
  end,
  parts = {
    tile.part,
    {
      rules = {
        ["a tile holds the longest row"] = function(v, job)
          return tile.elements(v) >= job.longest_row
        end,
      },
    },
  },
  launches = function(v, job)
    -- A row is padded to the next power of two, and to a pack at least.
    local padded, span = F.of(v.vector_width), v.vector_width
    while span < job.longest_row do
      padded, span = F.max(padded, F.above(F.count, span) * (span * 2)), span * 2
    end
    local groups = F.max(F.divide_up(F.outer * padded, tile.elements(v)), 1)
    return { steps = { tile.step(v, "scan", groups) } }
  end,
}
