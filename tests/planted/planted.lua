-- An algorithm that goes wrong in every way, built only into the tests' programs.

local walk = require("templates.skeleton.walk")

local FAULTS = { "none", "partial_tile", "offset", "in_place", "crash", "hang", "syntax", "race" }

return {
  needs = {},
  preference = function()
    return 0
  end,
  parts = {
    {
      params = {
        { name = "fault", values = FAULTS },
        { name = "block_size", values = { 1 } },
        { name = "vector_width", values = { 1 } },
        { name = "items_per_thread", values = { 1 } },
      },
    },
  },
  launches = function(v, job)
    local sabotage = { kernel = "sabotage", group_size = 1, groups = v.fault == "race" and 2 or 1 }
    return {
      names = { walk = walk.plan(v, job) },
      steps = { { kernel = "scan", group_size = 1, groups = 1 }, sabotage },
    }
  end,
}
