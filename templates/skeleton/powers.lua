-- Powers of two.

local powers = {}

---The largest that is at most n, or 1.
---@param n integer
---@return integer
function powers.within(n)
  local power = 1
  while power * 2 <= n do
    power = power * 2
  end
  return power
end

---@param power integer
---@return integer
function powers.log2(power)
  return math.floor(math.log(power, 2) + 0.5)
end

---@param least integer a power of two
---@param most integer
---@return integer[]
function powers.between(least, most)
  local list = { least }
  while list[#list] * 2 <= most do
    list[#list + 1] = list[#list] * 2
  end
  return list
end

return powers
