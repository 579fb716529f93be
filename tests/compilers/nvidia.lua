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

---@param folder string
---@return inspection
local function inspect(folder)
  local kernels = {}
  local log = system.read(folder .. "/log")
  for name, report in log:gmatch("entry function '(.-)'(.-Used %d+ registers)") do
    table.insert(kernels, {
      name = name,
      registers = tonumber(report:match("(%d+) registers")),
      spilled = tonumber(report:match("(%d+) bytes spill stores")),
      stack = tonumber(report:match("(%d+) bytes stack frame")),
    })
  end
  return { kernels = kernels, fused = find_fused(system.read(folder .. "/kernel.ptx")) }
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
