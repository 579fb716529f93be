-- What a kernel that has built must satisfy.

---@class built_kernel sizes are bytes for each work-item
---@field name string
---@field registers? integer
---@field spilled integer
---@field stack? integer
---@field resident_groups? integer on one core, as its registers and local memory allow
---@field sub_group? integer
---@field required_sub_group? integer

---@class publication
---@field swap string the instruction that publishes a status word
---@field overtaker? string an instruction that may run before the word is in memory

---@class inspection
---@field kernels built_kernel[]
---@field fused? string the first fused multiply-add
---@field publications? publication[]

---@class check
---@field name string
---@field vendor? string the only one that it is for
---@field run fun(built: inspection, case: case): applies: boolean, fault: string?

local LEAST_RESIDENT_KIB = 192 -- of traffic on an H100's SM, to hide the latency of its memory

---@type check[]
return {
  {
    name = "fusion",
    run = function(built, case)
      return case.floats, case.floats and built.fused or nil
    end,
  },
  {
    name = "scratch",
    run = function(built, case)
      for _, kernel in ipairs(case.tile_traffic and built.kernels or {}) do
        if kernel.spilled > 0 or (kernel.stack or 0) > 0 then
          return true, kernel.name .. " spills, or keeps an array in memory"
        end
      end
      return case.tile_traffic ~= nil
    end,
  },
  {
    name = "residency",
    vendor = "nvidia",
    run = function(built, case)
      for _, kernel in ipairs(case.tile_traffic and built.kernels or {}) do
        local kib = kernel.resident_groups * case.tile_traffic // 1024
        if kernel.name == "pscan_scan" and kib < LEAST_RESIDENT_KIB then
          return true, ("%s leaves %d KiB of traffic on an SM"):format(kernel.name, kib)
        end
      end
      return case.tile_traffic ~= nil
    end,
  },
  {
    name = "sub-group",
    vendor = "intel",
    run = function(built)
      local applies = false
      for _, kernel in ipairs(built.kernels) do
        local required = kernel.required_sub_group
        if required and required ~= kernel.sub_group then
          return true, ("%s requires %d and has %d"):format(kernel.name, required, kernel.sub_group)
        end
        applies = applies or required ~= nil
      end
      return applies
    end,
  },
  {
    name = "publication",
    vendor = "amd",
    run = function(built)
      for _, found in ipairs(built.publications) do
        if found.overtaker then
          return true, ("%s does not wait for %s"):format(found.overtaker, found.swap)
        end
      end
      return #built.publications > 0
    end,
  },
}
