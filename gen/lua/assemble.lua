-- Turns a variant's templates and launches into a recipe for gen/recipe.h.

local constants = require("gen.lua.constants")
local element = require("templates.element.element")
local files = require("gen.lua.files")
local formula = require("gen.lua.formula")
local interface = require("gen.lua.interface")
local limits = require("templates.limits")
local reach = require("gen.lua.reach")
local render = require("gen.lua.render")
local user_source = require("gen.lua.user_source")

local assemble = {}

local compiled = {}

---@param name string
---@return template
local function find_template(name)
  local path = "templates/" .. name .. ".cl.in"
  compiled[name] = compiled[name] or render.compile(files.read(path), path)
  return compiled[name]
end

---@param name string
---@param names table<string, any>
---@return string
local function text_of(name, names)
  local lines = render.lines(find_template, name, names)
  return #lines > 0 and table.concat(lines, "\n") .. "\n" or ""
end

---@param request request
---@param names table<string, any>
---@return table<string, any>
local function add_common_names(request, names)
  for _, name in ipairs({ "target", "value", "input", "output", "shelf", "address", "device" }) do
    names[name] = request[name]
  end
  names.e, names.limits = request.element, limits
  names.hook_parameters =
    user_source.parameters(request.problem.parameters, constants.max_hook_parameters)
  return names
end

---@param launches launches
---@param names table<string, any>
---@return table recipe with no text and no arguments yet
local function recipe_of(launches, names)
  local kernels, index_of = {}, {}
  for _, step in ipairs(launches.steps) do
    if not index_of[step.kernel] then
      index_of[step.kernel] = #kernels
      kernels[#kernels + 1] = "pscan_" .. step.kernel
    end
    step.kernel_index = index_of[step.kernel]
    step.groups = formula.of(step.groups)
    step.level, step.sub_group_size = step.level or 0, step.sub_group_size or 0
  end
  return {
    kernels = kernels,
    steps = launches.steps,
    status_bytes = formula.of(launches.status_bytes or 0),
    work_bytes = formula.of(launches.work_bytes or 0),
    parameters = names.hook_parameters,
    buffers = {},
    scalars = {},
    settings = {},
    init_words = 0,
  }
end

---What goes before our own code.
---@param request request
---@param names table<string, any>
---@param definitions definition[]
---@param words string[]
---@return string
local function opening(request, names, definitions, words)
  local pragmas, source = text_of("element/prelude", names), request.problem.source
  if not source then
    return pragmas
  end
  local declared, seen = {}, {}
  for _, definition in ipairs(definitions) do
    local name = not definition.is_macro and definition.names[1]
    if name and not seen[name] and not name:find("^pscan_") then
      declared[#declared + 1], seen[name] = name, true
    end
  end
  local before, after = user_source.fence(words, declared)
  return pragmas
    .. before
    .. user_source.text(source, names.hook_parameters)
    .. text_of("element/bind", names)
    .. after
    .. pragmas
end

---@param request request
---@param v variant
---@param launches launches
---@return table recipe
function assemble.kernels(request, v, launches)
  local names = add_common_names(request, launches.names or {})
  for name, setting in pairs(v) do
    names[name] = setting
  end
  names.buffers = element.buffers(request.element, launches)
  local recipe = recipe_of(launches, names)

  local rendered = render.lines(find_template, "algorithms/" .. v.algorithm, names)
  local definitions, words = reach.from(reach.split(rendered), recipe.kernels)
  local text, code = reach.join(definitions)
  names.scalar_rows =
    interface.fill(recipe, names.buffers, code, launches.settings or {}, request.element.acc.bytes)

  local arguments, more_words =
    reach.from(reach.split(render.lines(find_template, "element/launch", names)), { "PARAMETERS" })
  local arguments_text, arguments_code = reach.join(arguments)
  table.move(more_words, 1, #more_words, #words + 1, words)
  table.move(arguments, 1, #arguments, #definitions + 1, definitions)
  local first = opening(request, names, definitions, words)
  recipe.source = interface.instructions(launches, recipe.settings)
    .. first
    .. arguments_text
    .. "\n"
    .. text
  recipe.code = first .. arguments_code .. code
  return recipe
end

---@param request request
---@return table recipe
function assemble.probe(request)
  local names = add_common_names(request, {})
  local recipe =
    recipe_of({ steps = { { kernel = "measure", group_size = 1, groups = 1 } } }, names)
  local definitions, words = reach.from(
    reach.split(render.lines(find_template, "element/probe", names)),
    { "pscan_measure", "pscan_check_calls" }
  )
  recipe.source = opening(request, names, definitions, words) .. reach.join(definitions)
  recipe.code = recipe.source
  return recipe
end

return assemble
