-- Each number that two files must agree on. Those that C needs too come from gen/request_table.c.

local constants = require("gen.lua.constants")

---@class limits
local limits = {
  elements_log2 = constants.elements_log2, -- the most in a call
  longest_row = constants.longest_row, -- of the shapes that have a bound
  narrow_columns = constants.narrow_columns,
  packs_log2 = 4, -- the most that a work-item holds in registers
  warp = 32,
  sub_group = constants.sub_group, -- a warp, where it is one of these
  listed_lines = 256, -- the most ragged lines whose bounds are listed at once
  banks = 32, -- of local memory
  access_bytes = 16, -- the most that a GPU's work-item moves at once
  cache_line_bytes = 64,
  page_bytes = 4096,
}

limits.elements = 1 << limits.elements_log2
limits.packs = 1 << limits.packs_log2
limits.carries = limits.elements_log2 + 1 -- one for each bit of a position

return limits
