-- NVIDIA: a driver's own front end makes PTX, and ptxas makes machine code of it.

local system = require("tests.compilers.system")

-- ptxas may fuse a product that names no rounding mode, so that counts too.
---@param ptx string
---@return string?
local function find_fused(ptx)
  for instruction in ptx:gmatch("%s(%l+%.[%l.]*f%d%d)") do
    local name = instruction:match("%l+")
    if name == "fma" or name == "mad" or (name == "mul" and not instruction:find("%.r[nzmp]")) then
      return instruction
    end
  end
end

---@param registers integer of a work-item; they are handed out in eights
---@param group_size integer
---@param local_bytes integer of a group, to which the driver adds 1 KiB
---@return integer
local function resident_groups(registers, group_size, local_bytes)
  local by_registers = 65536 // ((registers + 7) // 8 * 8 * group_size)
  return math.min(
    by_registers,
    2048 // group_size,
    (228 << 10) // ((local_bytes + 127) // 128 * 128 + 1024),
    32
  )
end

---@param folder string
---@return inspection
local function inspect(folder)
  local kernels = {}
  local log, ptx = system.read(folder .. "/log"), system.read(folder .. "/kernel.ptx")
  for name, report in log:gmatch("entry function '(.-)'(.-Used %d+ registers[^\n]*)") do
    local registers = tonumber(report:match("(%d+) registers")) --[[@as integer]]
    local group_size = ptx:match("%.entry " .. name .. "%b()%s*%.reqntid (%d+)")
    local local_bytes = math.tointeger(report:match("(%d+) bytes smem")) or 0
    table.insert(kernels, {
      name = name,
      registers = registers,
      resident_groups = group_size
        and resident_groups(registers, math.tointeger(group_size) or 1, local_bytes),
      spilled = tonumber(report:match("(%d+) bytes spill stores")),
      stack = tonumber(report:match("(%d+) bytes stack frame")),
    })
  end
  return { kernels = kernels, fused = find_fused(ptx) }
end

---@param version string
---@param library string
---@return compiler
return function(version, library)
  return {
    name = "nvidia-" .. version,
    vendor = "nvidia",
    target = "nvidia",
    -- The driver adds the -nv options. sm_90 is newer than 470, which makes PTX for sm_80.
    script = ([[
      "$FRONT_END" "$LD_LIBRARY_PATH"/%s kernel.cl \
        "$OPTIONS -cl-nv-arch sm_80 -cl-nv-cstd=CL1.2 -nv-m64" >kernel.ptx
      "$TOOLS/conda/bin/ptxas" -v -arch=sm_90 kernel.ptx -o kernel.cubin
    ]]):format(library),
    inspect = inspect,
  }
end
