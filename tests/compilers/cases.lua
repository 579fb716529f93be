-- The sources to build: planted ones, the defaults, and a sample of other variants.

local system = require("tests.compilers.system")

---@class case
---@field name string
---@field source string
---@field floats boolean
---@field tile_traffic? integer bytes that a full tile moves, where budgets apply
---@field planted? boolean
---@field must_fail? string the check that has to catch it, or "build"

local SMALL, LARGE = 1 << 10, 1 << 28
local SMALL_EVERY = 4 -- of the problems that are not varied
local HERE = "tests/compilers/"
local STRUCT = "--source " .. HERE .. "sources/struct.cl "
local HOOKS = "--source " .. HERE .. "sources/hooks.cl --parameters 'global float *table;' "

-- Each problem is the end of a command line of pscan-gen. Variants are sampled from these.
local VARIED = {
  "exclusive:sum:u32",
  "inclusive:recurrence:f32",
  "inclusive:sum:f32:offsets",
  "reduce:sum:i32:i64:keys",
  "--shape short inclusive:sum:f32:axis",
  "--shape wide exclusive:sum:u32:axis",
  STRUCT .. "inclusive:custom:custom:size=12",
}

local OTHERS = {
  -- Types and widenings.
  "inclusive:sum:u8",
  "inclusive:sum:i16",
  "inclusive:sum:u32",
  "inclusive:sum:i64",
  "inclusive:sum:f16",
  "inclusive:sum:f32",
  "inclusive:sum:f64",
  "exclusive:sum:f32",
  "exclusive:sum:u8:u32",
  "inclusive:sum:f32:f64",
  "reduce:sum:u8:u32",
  "reduce:sum:i32:i64",
  "reduce:sum:f32",
  -- Operators and options.
  "inclusive:product:f32",
  "inclusive:min:i8",
  "reduce:max:f32",
  "reduce:and:u64",
  "exclusive:or:u16",
  "inclusive:xor:i32:reverse",
  "inclusive:recurrence:f64:reverse",
  "inclusive:sum:f32:reassociate",
  -- Layouts and shapes.
  "select:u32",
  "inclusive:sum:u32:flags",
  "reduce:sum:f32:flags",
  "inclusive:sum:u32:keys",
  "inclusive:sum:f32:keys",
  "exclusive:sum:f32:keys",
  "exclusive:sum:u32:offsets",
  "reduce:sum:f32:offsets",
  "--shape tiny inclusive:sum:f32:axis",
  "--shape long inclusive:sum:f32:axis",
  "--shape narrow inclusive:sum:f32:axis",
  "--shape wide inclusive:sum:f32:axis",
  "--shape wide inclusive:recurrence:f32:axis",
  "--shape tiny reduce:sum:u32:axis",
  "--shape short reduce:sum:f32:axis",
  "--shape long reduce:sum:u32:axis",
  "--shape narrow reduce:sum:u32:axis",
  "--shape wide reduce:sum:f32:axis",
  "--shape wide inclusive:recurrence:f32:offsets",
  "--shape narrow reduce:sum:u32:keys",
  -- Strides.
  "--strides backward,any,none inclusive:recurrence:f32",
  "--strides forward --shape short exclusive:sum:u32:axis",
  "--strides any,any --shape wide reduce:sum:f32:axis",
  -- The user's code.
  STRUCT .. "reduce:custom:custom:size=12",
  STRUCT .. "--shape wide inclusive:custom:custom:axis:size=12",
  HOOKS .. "inclusive:sum:f32:load:store",
  HOOKS .. "select:f32:keep",
}

-- Each check has a kernel that it must refuse, and a near miss that it must accept.
local PLANTED = {
  { file = "syntax_error", must_fail = "build" },
  { file = "fused", must_fail = "fusion" },
  { file = "unfused" },
  { file = "takes_scratch", tile_traffic = 64 << 10, must_fail = "scratch" },
  { file = "lean", tile_traffic = 24 << 10 },
  { file = "lean", only = "nvidia", tile_traffic = 23 << 10, must_fail = "residency" },
  { file = "sub_group_shrinks", only = "intel", must_fail = "sub-group" },
  { file = "sub_group_stays", only = "intel" },
  { file = "barrier_overtakes", only = "amd-gfx942", must_fail = "publication" },
  { file = "store_overtakes", only = "amd", must_fail = "publication" },
  { file = "publishes_first", only = "amd" },
}

local cases = {}

---@param compiler string its name
---@return case[]
function cases.planted(compiler)
  local list = {}
  for _, planted in ipairs(PLANTED) do
    if compiler:find(planted.only or "", 1, true) then
      local name = "planted/" .. planted.file .. ".cl"
      table.insert(list, {
        name = name,
        source = system.read(HERE .. name) .. ("typedef int case_%d;\n"):format(#list),
        tile_traffic = planted.tile_traffic,
        floats = true,
        planted = true,
        must_fail = planted.must_fail,
      })
    end
  end
  return list
end

---@param source string as pscan-gen prints it, with the problem and the variant on top
---@return integer bytes that the main kernel moves for a full tile; a selection keeps half
local function tile_traffic(source)
  local problem, variant = source:match("// (%S+)\n// (%S+)")
  local bytes = {}
  for bits in problem:gmatch(":[iuf](%d+)") do
    bytes[#bytes + 1] = tonumber(bits) // 8
  end
  local input, output = bytes[1], bytes[2] or bytes[1]
  local each = input * (problem:find(":recurrence") and 2 or 1)
    + (problem:find("^reduce") and 0 or problem:find("^select") and output // 2 or output)
    + (source:find("} segments[", 1, true) and (problem:find(":keys") and 4 or 1) or 0)
  return each * variant:match("block_size=(%d+)") * variant:match("items_per_thread=(%d+)")
end

---@param listing string what --list printed
---@return string[] algorithms
---@return table<string, string[]> variants of each
local function by_algorithm(listing)
  local algorithms, variants = {}, {}
  for variant in listing:gmatch("[^\n]+") do
    local algorithm = assert(variant:match("algorithm=[^,]+"))
    if not variants[algorithm] then
      table.insert(algorithms, algorithm)
      variants[algorithm] = {}
    end
    table.insert(variants[algorithm], variant)
  end
  assert(#algorithms > 0, "pscan-gen listed no variants")
  return algorithms, variants
end

---@param generator string a command line of pscan-gen that names the target
---@param seed integer
---@param samples integer variants of each algorithm, for each varied problem
---@return case[]
function cases.generated(generator, seed, samples)
  local ceiling = "tuner/measure/ceiling.cl"
  local list = { { name = ceiling, source = system.read(ceiling), floats = false } }
  local function add(problem, count, variant)
    local arguments = ("--count %d %s%s"):format(count, problem, variant and " " .. variant or "")
    local source = system.run(generator .. " " .. arguments)
    -- A user's type and operator may need any amount of anything.
    local has_budget = count == LARGE and not variant and not problem:find(":custom")
    table.insert(list, {
      name = arguments,
      source = source,
      tile_traffic = has_budget and tile_traffic(source) or nil,
      floats = (problem:find(":f%d%d") or problem:find(":custom")) ~= nil,
    })
  end
  for _, problem in ipairs(VARIED) do
    add(problem, LARGE)
    add(problem, SMALL)
  end
  for i, problem in ipairs(OTHERS) do
    add(problem, LARGE)
    if (i + seed) % SMALL_EVERY == 0 then
      add(problem, SMALL)
    end
  end
  math.randomseed(seed)
  for _, problem in ipairs(VARIED) do
    local listing = system.run(("%s --list --count %d %s"):format(generator, LARGE, problem))
    local algorithms, variants = by_algorithm(listing)
    for _, algorithm in ipairs(algorithms) do
      add(problem, LARGE, algorithm)
      for _ = 1, samples do
        add(problem, LARGE, variants[algorithm][math.random(#variants[algorithm])])
      end
    end
  end
  return list
end

return cases
