-- run.lua BUILD TOOLS [ONLY]: builds every case with every GPU compiler, and checks what comes out.
-- It runs in the project's root; see docs/gpu-compilers.md.

local amd = require("tests.compilers.amd")
local cases = require("tests.compilers.cases")
local checks = require("tests.compilers.checks")
local intel = require("tests.compilers.intel")
local nvidia = require("tests.compilers.nvidia")
local system = require("tests.compilers.system")

---@class compiler
---@field name string
---@field vendor string
---@field target string pscan-gen's name for such a device
---@field lacks? string a type that the device does not have
---@field script string shell commands that build kernel.cl in the current folder
---@field inspect fun(folder: string): inspection

---@class job
---@field title string
---@field compiler compiler
---@field case case
---@field folder string

---@type compiler[]
local COMPILERS = {
  nvidia("470", "libnvidia-compiler.so.470.*"),
  nvidia("535", "nvidia/current/libnvidia-nvvm.so.535.*"),
  amd("gfx942"),
  amd("gfx1100"),
  intel("dg2"),
}
local FIGURES = {
  { key = "registers", format = "%3d registers" },
  { key = "spilled", format = "%4d bytes spilled" },
  { key = "stack", format = "%4d of stack" },
  { key = "resident_groups", format = "room for %d groups" },
  { key = "sub_group", format = "sub-groups of %d" },
}
local BUILD_SECONDS, LOG_BYTES = 300, 2000

local build, tools, only = arg[1], arg[2], arg[3] or ""
local output = build .. "/tests/compilers/output"
local quote = system.quote

---@param name string
---@param default integer
---@return integer
local function setting(name, default)
  return assert(math.tointeger(os.getenv(name) or default), name .. " is not a whole number")
end

---@return job[] one for each distinct source and compiler
---@return string[] skipped
local function plan()
  local jobs, skipped, generated = {}, {}, {}
  for _, compiler in ipairs(COMPILERS) do
    local target, seen = compiler.target, {}
    local generator = quote(build .. "/pscan-gen") .. " --target " .. target
    generated[target] = generated[target]
      or cases.generated(generator, setting("TEST_SEED", 1), setting("TEST_VARIANTS", 1))
    for _, list in ipairs({ cases.planted(compiler.name), generated[target] }) do
      for _, case in ipairs(list) do
        local title = compiler.name .. " " .. case.name
        local code = ("\n" .. case.source):gsub("\n//[^\n]*", "")
        if title:find(only, 1, true) and not seen[code] then
          seen[code] = true
          if compiler.lacks and case.name:find(":" .. compiler.lacks) then
            table.insert(skipped, ("%s (no %s)"):format(title, compiler.lacks))
          else
            local folder = ("%s/%d"):format(output, #jobs + 1)
            table.insert(jobs, { title = title, compiler = compiler, case = case, folder = folder })
          end
        end
      end
    end
  end
  return jobs, skipped
end

-- Leaves in each job's folder a script that repeats its build, the log and the exit status.
---@param jobs job[]
local function build_all(jobs)
  local options = system.read("runtime/opencl.c"):match('"(%-cl%-std=[^"]*)"')
  local head = ("export LD_LIBRARY_PATH=%s\nTOOLS=%s\nFRONT_END=%s\nOPTIONS=%s\n"):format(
    quote(tools .. "/debian/usr/lib/x86_64-linux-gnu"),
    quote(tools),
    quote(build .. "/tests/compilers/nvidia_front_end"),
    quote(assert(options, "runtime/opencl.c has no build options"))
  )
  local each = ("cd %s && seq %d | xargs "):format(quote(output), #jobs)
  system.run(("rm -rf %s && mkdir %s && %smkdir"):format(quote(output), quote(output), each))
  for _, job in ipairs(jobs) do
    system.write(job.folder .. "/kernel.cl", job.case.source)
    system.write(job.folder .. "/build.sh", head .. job.compiler.script)
  end
  local one = "cd {} && timeout " .. BUILD_SECONDS .. " sh -e build.sh >log 2>&1; echo $? >status"
  system.run(each .. '-P "${TEST_JOBS:-$(nproc)}" -I {} sh -c ' .. quote(one))
end

---@param kernel built_kernel
---@return string
local function describe(kernel)
  local figures = {}
  for _, figure in ipairs(FIGURES) do
    figures[#figures + 1] = kernel[figure.key] and figure.format:format(kernel[figure.key])
  end
  return ("%-20s %s"):format(kernel.name, table.concat(figures, ", "))
end

---@param job job
---@param applied table<string, boolean> gains the checks that had something of pscan's to look at
---@return {check: string, text: string}[] faults
---@return built_kernel[]
local function examine(job, applied)
  local status = tonumber(system.read(job.folder .. "/status"))
  if status ~= 0 then
    local log = system.read(job.folder .. "/log"):sub(1, LOG_BYTES)
    return { { check = "build", text = ("exit status %d\n%s"):format(status, log) } }, {}
  end
  local built, faults = job.compiler.inspect(job.folder), {}
  if #built.kernels == 0 then
    table.insert(faults, { check = "build", text = "no kernel came out" })
  end
  for _, check in ipairs(checks) do
    if (check.vendor or job.compiler.vendor) == job.compiler.vendor then
      local applies, text = check.run(built, job.case)
      local key = job.compiler.name .. " " .. check.name
      applied[key] = applied[key] or (applies and not job.case.planted)
      faults[#faults + 1] = text and { check = check.name, text = text }
    end
  end
  return faults, built.kernels
end

---@param job job
---@param applied table<string, boolean>
---@return boolean passed
local function report(job, applied)
  local faults, kernels = examine(job, applied)
  local expected, passed = job.case.must_fail, #faults == 0
  if expected then
    passed = #faults == 1 and faults[1].check == expected
  end
  print((passed and "ok      " or "FAILED  ") .. job.title)
  for _, kernel in ipairs(job.case.planted and {} or kernels) do
    print("            " .. describe(kernel))
  end
  if not passed then
    for _, fault in ipairs(faults) do
      print(("    %s: %s"):format(fault.check, fault.text))
    end
    if expected then
      print("    it must fail this check and no other: " .. expected)
    end
    print("    see " .. job.folder)
  end
  return passed
end

local jobs, skipped = plan()
assert(#jobs > 0, "no build's title contains " .. only)
build_all(jobs)

local passed, failed, applied = 0, 0, {}
for _, job in ipairs(jobs) do
  if report(job, applied) then
    passed = passed + 1
  else
    failed = failed + 1
  end
end
-- Otherwise a change in the templates could leave a check with nothing to see.
for check, applies in pairs(only == "" and applied or {}) do
  if not applies then
    print("FAILED  " .. check .. ": the check applies to none of pscan's kernels")
    failed = failed + 1
  end
end
for _, title in ipairs(skipped) do
  print("skipped " .. title)
end
print(("%d skipped\n%d passed, %d failed"):format(#skipped, passed, failed))
os.exit(failed == 0)
