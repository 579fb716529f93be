-- Holds each layer of the templates to the contract in its README.md.
-- Usage: lua contracts.lua FILE...

---@class rule
---@field layers string the folders that it binds
---@field patterns string[] none may match a line of code
---@field complaint string

---@param words string
---@param form string a pattern with <word> for each word
---@return string[]
local function each(words, form)
  local patterns = {}
  for word in words:gmatch("%S+") do
    patterns[#patterns + 1] = form:gsub("<word>", word)
  end
  return patterns
end

local MEMBER_OF = "%f[%w_.]<word>%.%a"
local WORD = "%f[%w_]<word>%f[^%w_]"

---@type rule[]
local RULES = {
  {
    layers = "target carry skeleton algorithms",
    patterns = { "%f[%w_.]e%.%a", "%f[%w_]problem%f[^%w_]", "request%.element%f[^%w_]" },
    complaint = "reads the element's features",
  },
  {
    layers = "carry skeleton algorithms",
    patterns = each("V P S types", MEMBER_OF),
    complaint = "builds expressions on the element's fields",
  },
  {
    layers = "target carry skeleton algorithms",
    patterns = each("data gate head rank kept cargo", "[.>]<word>%f[^%w_]"),
    complaint = "reads a field of a value",
  },
  {
    layers = "target carry skeleton algorithms",
    patterns = each(
      "input output segments gates device_init total output_count env",
      "c%)?%-><word>%f[^%w_]"
    ),
    complaint = "touches one of the call's arrays",
  },
  {
    layers = "target element carry",
    patterns = each("walk tile", MEMBER_OF),
    complaint = "asks which skeleton includes it",
  },
  {
    layers = "target element carry",
    patterns = each("block_size items_per_thread vector_width", WORD),
    complaint = "reads a skeleton's parameter",
  },
  {
    layers = "target element carry",
    patterns = { '"skeleton/', "templates%.skeleton" },
    complaint = "includes a layer above it",
  },
  {
    layers = "target element",
    patterns = { '"carry/', "templates%.carry" },
    complaint = "includes a layer above it",
  },
  {
    layers = "target",
    patterns = { '"element/', "templates%.element" },
    complaint = "includes a layer above it",
  },
  {
    layers = "target element carry",
    patterns = each(
      "skeleton tile_scan carry exchange padding chunk strip prefetch streaming_stores",
      "%f[%w_.]<word>%s*[=~<>]="
    ),
    complaint = "reads a skeleton's parameter",
  },
  {
    layers = "carry skeleton algorithms",
    patterns = { "%f[%w_]out%.%a", "%f[%w_]out%)?%->" },
    complaint = "reaches into a sink",
  },
  {
    layers = "target element carry skeleton algorithms",
    patterns = {
      "%f[%w_]algorithm%f[^%w_]",
      "request%.only",
      '"algorithms/',
      "templates%.algorithms",
    },
    complaint = "depends on an algorithm's name",
  },
  {
    layers = "target element carry skeleton algorithms",
    patterns = { "^%s*@.*%f[%w]return[%s;]*$", "^%s*@.*%f[%w]return[%s;]+end" },
    complaint = "returns from a template in mid-file",
  },
}

local failed = false

---@param layer string
---@param code string
---@return string?
local function complaint_about(layer, code)
  for _, rule in ipairs(RULES) do
    for _, pattern in ipairs(rule.layers:find(layer, 1, true) and rule.patterns or {}) do
      if code:find(pattern) then
        return rule.complaint
      end
    end
  end
end

for _, path in ipairs(arg) do
  local layer, number = path:match("templates/(%a+)/"), 0
  for line in io.lines(path) do
    number = number + 1
    local is_lua = path:find("%.lua$") or line:find("^%s*@")
    local code = is_lua and line:gsub("%-%-.*", "")
      or line:gsub("^%s*//.*", ""):gsub(" // %a.*", "")
    local complaint = layer and complaint_about(layer, code)
    if complaint then
      io.stderr:write(("%s:%d: %s\n"):format(path, number, complaint))
      failed = true
    end
  end
end
os.exit(not failed)
