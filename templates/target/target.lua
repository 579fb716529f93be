-- Picks a device's target. The contract is in README.md.

---@class target
---@field file string its template
---@field has_simd? boolean one work-item should work on whole vectors, and walk on its own
---@field streams? boolean it has STREAM, and PREFETCH does something
---@field exchange? "ptx"|"sub_group" how a warp swaps values in hardware
---@field exchange_is_barrier? boolean every work-item of the group must take part
---@field groups_finish? boolean a group that has started never stalls, so waits need no bound
---@field volatile_local? boolean local memory must be volatile, and filled word by word
---@field loose_vectors? boolean a vector pointer may have the alignment of an element
---@field joins_by_union? boolean a literal must not be made of shorter vectors
---@field widest_pack integer

---@type table<string, fun(device: device): target>
local targets = {
  cpu = function(device)
    return {
      file = "target/cpu",
      has_simd = true,
      streams = true,
      volatile_local = true,
      loose_vectors = true,
      exchange = device.sub_groups and "sub_group" or nil,
      exchange_is_barrier = device.sub_groups_in_step,
      widest_pack = 16,
    }
  end,
  nvidia = function()
    return { file = "target/nvidia", exchange = "ptx", groups_finish = true, widest_pack = 16 }
  end,
  intel = function(device)
    return {
      file = "target/intel",
      exchange = "sub_group",
      exchange_is_barrier = device.sub_groups_in_step,
      widest_pack = 16,
    }
  end,
  portable = function()
    return { file = "target/portable", widest_pack = 16 }
  end,
  -- Oclgrind reports lane 11 of any shuffle as uninitialised.
  simulator = function()
    return { file = "target/simulator", joins_by_union = true, widest_pack = 8 }
  end,
}

---@param device device
---@return target
return function(device)
  local name = device.is_simulator and "simulator"
    or device.is_cpu and "cpu"
    or device.ptx and "nvidia"
    or device.sub_groups and "intel"
    or "portable"
  return targets[name](device)
end
