---@meta gen.lua.files
-- Declares the module that gen/interpreter.c provides.

---@class files
---@field read fun(path: string): string
---@field list fun(): string[]
local files = {}

return files
