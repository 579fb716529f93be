-- Errors that are the caller's and not a template's. The numbers are those of pscan_status.

local refuse = {}

---@param format string
---@param ... any
---@return any never
function refuse.argument(format, ...)
  error({ status = 1, message = format:format(...) })
end

---@param format string
---@param ... any
---@return any never
function refuse.unsupported(format, ...)
  error({ status = 2, message = format:format(...) })
end

return refuse
