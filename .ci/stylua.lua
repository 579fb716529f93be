-- Runs StyLua: lua5.4 .ci/stylua.lua [--check] FILE...
-- conda-forge builds it for Lua 5.1 alone. So newer operators go in as older ones of the same
-- width, and are put back afterwards: formatting keeps their order.

local STAND_INS = { ["//"] = "..", ["<<"] = "..", [">>"] = "..", ["&"] = "%", ["|"] = "%" }
local OPERATOR = "[./<>&|%%]+"

local function format(text)
  local originals, temporary = {}, os.tmpname()
  local masked = text:gsub(OPERATOR, function(operator)
    table.insert(originals, operator)
    return STAND_INS[operator]
  end)
  assert(io.open(temporary, "w")):write(masked):close()
  local stylua = assert(io.popen("stylua - < " .. temporary))
  local formatted, succeeded = stylua:read("a"), stylua:close()
  os.remove(temporary)
  local count = 0
  formatted = formatted:gsub(OPERATOR, function()
    count = count + 1
    return originals[count]
  end)
  return succeeded and count == #originals and formatted
end

local checks, failures = arg[1] == "--check", 0
for _, path in ipairs({ table.unpack(arg, checks and 2 or 1) }) do
  local text = assert(io.open(path)):read("a")
  local formatted = format(text)
  if not formatted or (checks and formatted ~= text) then
    print(path .. (formatted and ": run make format" or ": StyLua failed"))
    failures = failures + 1
  elseif formatted ~= text then
    assert(io.open(path, "w")):write(formatted):close()
  end
end
os.exit(failures == 0)
