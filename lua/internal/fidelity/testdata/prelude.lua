-- The start of every generated script. It records values in a form that has no
-- addresses, but does have the order of pairs and the length of each table.
collectgarbage('stop') -- where a collection falls can change that order
local trace, fuel, room = {}, 150, 3000
local function show(v, depth)
  local kind = type(v)
  if kind == 'string' then return '"' .. v .. '"' end
  if kind == 'number' then return string.format('%.17g', v) end
  if kind == 'boolean' or kind == 'nil' then return tostring(v) end
  if kind ~= 'table' or depth > 2 or room < 0 then return kind end
  local parts = {'#' .. #v}
  for key, item in next, v do parts[#parts + 1] = show(key, depth + 1) .. '=' .. show(item, depth + 1) end
  room = room - #parts
  return '{' .. table.concat(parts, ' ') .. '}'
end
local function log(...)
  local parts = {}
  for i = 1, select('#', ...) do parts[i] = show(select(i, ...), 0) end
  if #trace < 300 then trace[#trace + 1] = table.concat(parts, ',') end
  return ...
end
local function try(...) return log(pcall(...)) end
local function spent() fuel = fuel - 1 return fuel < 0 end
local function cut(v) return type(v) == 'string' and v:sub(1, 24) or v end
local function key(v) if type(v) == 'table' or type(v) == 'function' or type(v) == 'thread' then return 'k' end return v end
