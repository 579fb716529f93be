-- Picks a device's target. The contract is in README.md.

---@class target
---@field file string its template
---@field has_simd? boolean one work-item should work on whole vectors, and walk on its own
---@field streams? boolean it has STREAM, and PREFETCH does something
---@field exchanges string[] how a warp can swap values in hardware, the best first
---@field exchange_is_barrier? boolean every work-item of the group must take part
---@field groups_finish? boolean a group that has started never stalls, so waits need no bound
---@field hides_words? boolean it has HIDE_WORD
---@field inlines_all? boolean
---@field is_cramped? boolean most kernels spill, unless the compiler picks the sub-group size
---@field shelf_bytes integer of local memory for a tile, so that a core has room for several
---@field held_bytes integer of registers for a work-item's elements
---@field volatile_local? boolean local memory must be volatile, and filled word by word
---@field loose_vectors? boolean a vector pointer may have the alignment of an element
---@field joins_by_union? boolean a literal must not be made of shorter vectors
---@field widest_pack integer

---@param device device
---@return string[]
local function sub_group_exchanges(device)
  local names = { device.sub_groups and "sub_group" or nil }
  names[#names + 1] = device.shuffles and "shuffle" or nil
  return names
end

---@param device device
---@return target
local function portable(device)
  return {
    file = "target/portable",
    exchanges = sub_group_exchanges(device),
    exchange_is_barrier = device.sub_groups_in_step,
    shelf_bytes = 20 << 10,
    held_bytes = 128,
    widest_pack = 16,
  }
end

---How each differs from the portable one.
---@type table<string, table<string, any>>
local DIFFERENCES = {
  cpu = {
    file = "target/cpu",
    has_simd = true,
    streams = true,
    volatile_local = true,
    loose_vectors = true,
  },
  nvidia = {
    file = "target/nvidia",
    exchanges = { "ptx" },
    groups_finish = true,
    hides_words = true,
    shelf_bytes = 40 << 10,
  },
  amd = { file = "target/amd", hides_words = true, exchanges = { "permute" } },
  -- Its compiler shrinks the sub-groups of a kernel that makes calls, and they have few registers.
  intel = { inlines_all = true, held_bytes = 64, is_cramped = true },
  portable = {},
  -- Oclgrind reports lane 11 of any shuffle as uninitialised.
  simulator = { file = "target/simulator", joins_by_union = true, widest_pack = 8 },
}

---@param device device
---@return target
return function(device)
  local name = device.is_simulator and "simulator"
    or device.is_cpu and "cpu"
    or device.ptx and "nvidia"
    or device.amdgcn and "amd"
    or device.sub_groups and "intel"
    or "portable"
  local target = portable(device)
  for field, value in pairs(DIFFERENCES[name]) do
    target[field] = value
  end
  return target
end
