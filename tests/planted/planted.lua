-- An algorithm that goes wrong in every way, built only into the tests' programs.

local walk = require("templates.skeleton.walk.walk")

local FAULTS = { "none", "partial_tile", "offset", "in_place", "crash", "hang", "syntax", "race" }

return {
  needs = {},
  preference = function()
    return 0
  end,
  parameters = {
    {
      params = {
        { name = "fault", values = FAULTS },
        { name = "block_size", values = { 1 } },
        { name = "vector_width", values = { 1 } },
        { name = "items_per_thread", values = { 1 } },
      },
    },
  },
  launches = function(v, request)
    local sabotage = { kernel = "sabotage", group_size = 1, groups = v.fault == "race" and 2 or 1 }
    local scan = { kernel = "scan", group_size = 1, groups = 1 }
    return walk.launches(v, request, { steps = { scan, sabotage } })
  end,
}
