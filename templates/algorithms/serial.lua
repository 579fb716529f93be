-- One work-item, one element at a time: the yardstick for custom operators, and a strict
-- left-to-right fold when the order is free.

local walk = require("templates.skeleton.walk.walk")

---@type algorithm
return {
  only_by_name = true,
  needs = {},
  preference = function()
    return 0
  end,
  parameters = {
    {
      params = {
        { name = "block_size", values = { 1 } },
        { name = "vector_width", values = { 1 } },
        { name = "items_per_thread", values = { 1 } },
        { name = "strip", values = { 64 } },
      },
    },
  },
  launches = function(v, request)
    return walk.launches(
      v,
      request,
      { steps = { { kernel = "scan", group_size = 1, groups = 1 } } }
    )
  end,
}
