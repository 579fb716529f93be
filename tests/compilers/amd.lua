-- AMD: clang with ROCm's device library, as ROCm's driver runs it.

local system = require("tests.compilers.system")

-- What may not run before a status word is in memory. s_setpc returns to code that may store.
local MUST_WAIT = { s_barrier = true, global_store = true, flat_store = true, s_setpc = true }

---@param assembly string
---@return string[] instructions
---@return table<string, integer> labels the instruction that each one marks
local function parse(assembly)
  local instructions, labels = {}, {}
  for line in assembly:gmatch("[^\n]+") do
    local label = line:match("^(%.LBB[%d_]+):")
    if label then
      labels[label] = #instructions + 1
    end
    instructions[#instructions + 1] = line:match("^\t(%l[^;]*)")
  end
  return instructions, labels
end

-- Integer division is done in floats, by multiply-adds with a factor that is 2^32, 0 or negated.
---@param text string
---@return string?
local function divides_integers(text)
  return text:match("0x[4c]f800000") or text:match(", 0, ") or text:match(", %-[vs]%d")
end

---@param instructions string[]
---@return string?
local function find_fused(instructions)
  for _, text in ipairs(instructions) do
    local fuses = text:find("v_[%l_]*fma") or text:find("v_[%l_]*ma[cd][%l_]*_f%d%d")
    if fuses and not divides_integers(text) then
      return text
    end
  end
end

---@param text string
---@return boolean
local function returns_data(text)
  return (text:find("^global_load") or text:find("^global_atomic.* sc0") or text:find(" glc"))
    ~= nil
end

-- Memory answers in order, so vmcnt(N) waits for all but the last N accesses. From gfx10 on,
-- accesses that return nothing have a counter of their own.
---@param text string
---@param swap string
---@param later integer accesses since the swap
---@return boolean
local function waits_for(text, swap, later)
  if swap:find("swap_b64") and not returns_data(swap) then
    return text:find("^s_waitcnt_vscnt null, 0x0") ~= nil
  end
  local pending = tonumber(text:match("^s_waitcnt .*vmcnt%((%d+)%)"))
  return pending ~= nil and pending <= later
end

-- Follows every path from a swap. Returns what one of them runs too early.
---@param instructions string[]
---@param labels table<string, integer>
---@param start integer
---@return string?
local function overtaker(instructions, labels, start)
  local fewest = {}
  local function follow(at, later)
    local text = instructions[at]
    if (fewest[at] or math.huge) <= later or waits_for(text, instructions[start], later) then
      return nil
    elseif MUST_WAIT[text:match("^%l+_%l+")] then
      return text
    elseif text:find("^s_endpgm") then
      return nil
    end
    fewest[at] = later
    -- A far jump names its label while it computes the address.
    local destination = labels[text:match("%.LBB[%d_]+")]
    local found = destination and follow(destination, later)
    if found or (destination and not text:find("^s_cbranch")) then
      return found
    end
    return follow(at + 1, later + (returns_data(text) and 1 or 0))
  end
  return follow(start + 1, 0)
end

-- Status words are the only 64-bit values that kernels swap.
---@param instructions string[]
---@param labels table<string, integer>
---@return publication[]
local function find_publications(instructions, labels)
  local publications = {}
  for at, text in ipairs(instructions) do
    if text:find("_atomic_swap_x2") or text:find("_atomic_swap_b64") then
      table.insert(publications, { swap = text, overtaker = overtaker(instructions, labels, at) })
    end
  end
  return publications
end

---@param folder string
---@return inspection
local function inspect(folder)
  local assembly, kernels = system.read(folder .. "/kernel.s"), {}
  for report in assembly:gmatch("\n    %.name:.-%.vgpr_spill_count: +%d+") do
    table.insert(kernels, {
      name = report:match("%.name: +(%S+)"),
      registers = tonumber(report:match("%.vgpr_count: +(%d+)")),
      spilled = 4 * tonumber(report:match("%.vgpr_spill_count: +(%d+)")),
      stack = tonumber(report:match("%.private_segment_fixed_size: +(%d+)")),
    })
  end
  local instructions, labels = parse(assembly)
  return {
    kernels = kernels,
    fused = find_fused(instructions),
    publications = find_publications(instructions, labels),
  }
end

---@param processor string
---@return compiler
return function(processor)
  return {
    name = "amd-" .. processor,
    vendor = "amd",
    target = "amd",
    script = ([[
      "$TOOLS/debian/usr/bin/clang-19" -x cl $OPTIONS -O3 -target amdgcn-amd-amdhsa -mcpu=%s \
        --rocm-device-lib-path="$TOOLS/conda/lib/amdgcn/bitcode" -S kernel.cl -o kernel.s
    ]]):format(processor),
    inspect = inspect,
  }
end
