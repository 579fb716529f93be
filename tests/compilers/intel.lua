-- Intel: ocloc, the driver's compiler as a program.

local system = require("tests.compilers.system")

local OP_ENTRY_POINT, OP_EXECUTION_MODE, SUBGROUP_SIZE = 15, 16, 35
-- Patch tokens, which describe a built kernel to the driver.
local MEDIA_VFE_STATE, EXECUTION_ENVIRONMENT, PRIVATE_MEMORY = 18, 23, 38

-- Only the SPIR-V still says what the source required: the binary says what it got.
---@param spirv string
---@return table<string, integer> by kernel name
local function required_sub_groups(spirv)
  local names, sizes, at = {}, {}, 21
  while at < #spirv do
    local opcode, words = string.unpack("<I2I2", spirv, at)
    if opcode == OP_ENTRY_POINT then
      local id, name = string.unpack("<I4z", spirv, at + 8)
      names[id] = name
    elseif opcode == OP_EXECUTION_MODE then
      local id, mode, size = string.unpack("<I4I4I4", spirv, at + 4)
      if mode == SUBGROUP_SIZE then
        sizes[names[id]] = size
      end
    end
    at = at + 4 * words
  end
  return sizes
end

---@param description string one kernel's part of the dump
---@param token integer
---@param index integer of a 32-bit word, from 0
---@return integer? nil if the kernel has no such token
local function token_word(description, token, index)
  local hex = description:match("Token " .. token .. "\n[^\n]*\n\tHex([^\n]*)")
  local bytes = hex
    and hex:gsub(" (%x+)", function(byte)
      return string.char(tonumber(byte, 16))
    end)
  return bytes and (string.unpack("<I4", bytes, 1 + 4 * index))
end

-- Integer division is done in floats. Its multiply-adds have a negated or a repeated operand.
---@param assembly string
---@return string?
local function find_fused(assembly)
  for text in assembly:gmatch(" (mad %([^{\n]*:d?f [^{\n]*)") do
    local addend, factor = text:match(":d?f +(%S-)<%S+ +%S+ +(%S-)<")
    if not text:find(" %-") and not (addend and addend == factor) then
      return (text:gsub(" +", " "))
    end
  end
end

---@param folder string
---@return inspection
local function inspect(folder)
  local required = required_sub_groups(system.read(folder .. "/kernel.spv"))
  local dump, result =
    system.read(folder .. "/dump/PTM.txt") .. "KernelBinaryHeader", { kernels = {} }
  for name, description in dump:gmatch("KernelName (%S+)(.-)KernelBinaryHeader") do
    -- Functions that are not inlined may come as a kernel of this name.
    if not name:find("^Intel_Symbol_Table") then
      local assembly = system.read(("%s/dump/%s_KernelHeap.asm"):format(folder, name))
      local lanes = assert(token_word(description, EXECUTION_ENVIRONMENT, 3))
      table.insert(result.kernels, {
        name = name,
        spilled = (token_word(description, MEDIA_VFE_STATE, 1) or 0) // lanes,
        stack = token_word(description, PRIVATE_MEMORY, 3) or 0,
        sub_group = lanes,
        required_sub_group = required[name],
      })
      result.fused = result.fused or find_fused(assembly)
    end
  end
  return result
end

---@param device string one with no f64
---@return compiler
return function(device)
  return {
    name = "intel-" .. device,
    vendor = "intel",
    target = "gpu-sub-groups",
    lacks = "f64",
    script = ([[
      ocloc=$TOOLS/debian/usr/bin/ocloc device=%s
      "$ocloc" compile -file kernel.cl -device $device -options "$OPTIONS" -output kernel \
        -output_no_suffix
      "$ocloc" disasm -file kernel -device $device -dump dump
    ]]):format(device),
    inspect = inspect,
  }
end
