-- What gen/generator.c calls. Every file in templates/algorithms/ is an algorithm.

local element = require("templates.element.element")
local files = require("gen.lua.files")
local formula = require("gen.lua.formula")
local refuse = require("gen.lua.refuse")
local render = require("gen.lua.render")
local space = require("gen.lua.space")
local user_source = require("gen.lua.user_source")

local generator = {}

---@class problem
---@field kind string
---@field op string
---@field input string
---@field output string
---@field accumulator string
---@field layout string
---@field segment_type string
---@field value_size integer
---@field reverse boolean
---@field reassociate boolean
---@field load boolean
---@field store boolean
---@field keep boolean
---@field source? string
---@field parameters? string

---@class device
---@field is_cpu boolean
---@field is_gpu boolean
---@field is_simulator boolean
---@field ptx boolean
---@field sub_groups boolean
---@field sub_groups_in_step boolean
---@field f64 boolean
---@field atomics64 boolean
---@field compute_units integer
---@field vector_bytes integer
---@field max_group_size integer
---@field local_bytes integer
---@field cache_bytes integer

---@class job
---@field problem problem
---@field device device
---@field shape string
---@field only? string an algorithm, or a word that a parameter is set to
---@field elements integer a typical size, for defaults only
---@field longest_row integer of the shapes "tiny" and "short"
---@field narrow_inner integer
---@field max_value_bytes integer
---@field max_parameters integer
---@field element element

---@class step
---@field kernel string
---@field groups amount 0 skips the step
---@field group_size integer
---@field level? integer
---@field sub_group_size? integer if the kernel is right at one size only
---@field writes? boolean to the caller's arrays, as the last step always may
---@field kernel_index? integer

---@class launches
---@field steps step[]
---@field status_bytes? amount
---@field work_bytes? amount
---@field settings? integer[] for the kernels to read at run time
---@field stands_in? boolean a waiter may read the elements of another
---@field names? table<string, any> for the template

---@class algorithm
---@field name? string
---@field only_by_name? boolean no default and no candidate
---@field needs table<string, fun(job: job): boolean>
---@field preference fun(job: job): integer the highest gives the default
---@field parts part[]
---@field launches fun(v: variant, job: job): launches

---@type table<string, algorithm>
local algorithms = {}
for _, path in ipairs(files.list()) do
  local name = path:match("^templates/algorithms/(.*)%.lua$")
  if name then
    algorithms[name] = require("templates.algorithms." .. name)
    algorithms[name].name = name
  end
end
local algorithm_names = space.sorted_keys(algorithms)

local compiled = {}

---@param name string
---@return template
local function find_template(name)
  local path = "templates/" .. name .. ".cl.in"
  compiled[name] = compiled[name] or render.compile(files.read(path), path)
  return compiled[name]
end

---@param job job
---@return algorithm[] algorithms those that serve the job, the preferred first
local function prepare(job)
  job.element = element.describe(job)
  local usable = {}
  for _, name in ipairs(algorithm_names) do
    local algorithm, place = algorithms[name], 1
    local offered = not algorithm.only_by_name or job.only == name
    if offered and not space.broken_rule(algorithm.needs, job) then
      while usable[place] and usable[place].preference(job) >= algorithm.preference(job) do
        place = place + 1
      end
      table.insert(usable, place, algorithm)
    end
  end
  return usable
end

---@param job job
---@param name any
---@return algorithm
local function algorithm_named(job, name)
  if not algorithms[name] then
    refuse.argument("unknown algorithm '%s' (one of %s)", name, table.concat(algorithm_names, ", "))
  end
  local lacking = space.broken_rule(algorithms[name].needs, job)
  if lacking then
    refuse.unsupported("%s needs %s", name, lacking)
  end
  return algorithms[name]
end

---@param job job
---@param text string
---@return variant
local function complete(job, text)
  local candidates, wish = prepare(job), space.parse(text)
  local named = wish.algorithm or algorithms[job.only] and job.only
  if named then
    candidates = { algorithm_named(job, named) }
  end
  local first_reason
  for _, algorithm in ipairs(candidates) do
    local found, reason = space.nearest(algorithm, job, wish)
    if found then
      return found
    end
    first_reason = first_reason or reason
  end
  if job.only and text == "" then
    refuse.unsupported(
      "no variant of this problem uses '%s' on this device. The algorithms are %s; a tile_scan "
        .. "such as blelloch may be named too, if the order is free",
      job.only,
      table.concat(algorithm_names, ", ")
    )
  end
  return refuse.argument("variant '%s' breaks the rule: %s", text, first_reason)
end

---@param job job
---@param wish string
---@return string
function generator.complete(job, wish)
  return space.spell(complete(job, wish))
end

---@param job job
---@param text string
---@return string
function generator.adapt(job, text)
  prepare(job)
  local model = space.parse(text)
  local found, reason = space.nearest(algorithm_named(job, model.algorithm), job, {}, model)
  return found and space.spell(found) or refuse.argument("no variant keeps the rule: %s", reason)
end

---@param job job
---@return string[]
function generator.starts(job)
  local spellings, shown = {}, {}
  local function show(v)
    local is_new = false
    for name, value in pairs(v) do
      if type(value) == "string" and not shown[name .. value] then
        shown[name .. value], is_new = true, true
      end
    end
    spellings[#spellings + 1] = is_new and space.spell(v) or nil
    return is_new
  end

  complete(job, "")
  local usable, defaults = prepare(job), {}
  for _, algorithm in ipairs(usable) do
    local default = space.nearest(algorithm, job, {})
    defaults[#defaults + 1] = default and show(default) and default or nil
  end
  for _, default in ipairs(defaults) do
    for _, neighbour in ipairs(space.neighbours(algorithms[default.algorithm], job, default)) do
      show(space.parse(neighbour))
    end
  end
  return spellings
end

---@param job job
---@return string[]
function generator.space(job)
  complete(job, "")
  local spellings = {}
  for _, algorithm in ipairs(prepare(job)) do
    space.enumerate(algorithm, job, spellings)
  end
  return spellings
end

---@param job job
---@param text string
---@return string[]
function generator.neighbours(job, text)
  local centre = complete(job, text)
  return space.neighbours(algorithms[centre.algorithm], job, centre)
end

---@param steps step[]
---@return string[] kernels
local function number_kernels(steps)
  local kernels, index_of = {}, {}
  for _, step in ipairs(steps) do
    if not index_of[step.kernel] then
      index_of[step.kernel] = #kernels
      kernels[#kernels + 1] = "pscan_" .. step.kernel
    end
    step.kernel_index = index_of[step.kernel]
    step.groups = formula.of(step.groups)
    step.level = step.level or 0
    step.sub_group_size = step.sub_group_size or 0
  end
  return kernels
end

---@param job job
---@param template string
---@param names table<string, any>
---@param launches launches
---@return table recipe
local function recipe_of(job, template, names, launches)
  local problem = job.problem
  names.hook_parameters = user_source.parameters(problem.parameters, job.max_parameters)
  local head = render.run(find_template, "element/head", names)
  local body = render.run(find_template, template, names)
  return {
    source = problem.source and user_source.join(head, problem.source, body) or head .. body,
    kernels = number_kernels(launches.steps),
    steps = launches.steps,
    settings = launches.settings or {},
    status_bytes = formula.of(launches.status_bytes or 0),
    work_bytes = formula.of(launches.work_bytes or 0),
    parameters = names.hook_parameters,
  }
end

---@param job job
---@param text string
---@return table recipe
function generator.emit(job, text)
  local v = complete(job, text)
  local given = space.parse(text)
  for _, name in ipairs(space.sorted_keys(v)) do
    if given[name] == nil then
      refuse.argument("variant '%s' does not set %s", text, name)
    end
  end

  local launches = algorithms[v.algorithm].launches(v, job)
  local names = element.surround(launches, v, job)
  for name, value in pairs(v) do
    names[name] = value
  end
  return recipe_of(job, "algorithms/" .. v.algorithm, names, launches)
end

---@param job job
---@return table recipe
function generator.probe(job)
  local names = { e = element.describe(job), problem = job.problem, device = job.device }
  local steps = { { kernel = "measure", group_size = 1, groups = 1 } }
  return recipe_of(job, "element/probe", names, { steps = steps })
end

return generator
