-- Errors that are the caller's and not a template's.

local constants = require("gen.lua.constants")

local refuse = {}

---@param format string
---@param ... any
---@return any never
function refuse.argument(format, ...)
  error({ status = constants.statuses.argument, message = format:format(...) })
end

---@param format string
---@param ... any
---@return any never
function refuse.unsupported(format, ...)
  error({ status = constants.statuses.unsupported, message = format:format(...) })
end

return refuse
