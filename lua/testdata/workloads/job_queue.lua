-- 2 waiting jobs <random> send-mail
local function describe(job)
  local fields = {}
  for name, value in pairs(job) do
    table.insert(fields, name)
    table.insert(fields, value)
  end
  return fields
end
local job = {id = ARGV[1], name = ARGV[2], attempts = 0, options = cmsgpack.pack({delay = 0, priority = 2})}
redis.call('HSET', KEYS[2] .. ':' .. job.id, unpack(describe(job)))
if redis.call('LPUSH', KEYS[1], job.id) < 100 then return {} end
local key = KEYS[2] .. ':' .. redis.call('RPOP', KEYS[1])
local stored, oldest = redis.call('HGETALL', key), {}
for i = 1, #stored, 2 do oldest[stored[i]] = stored[i + 1] end
redis.call('DEL', key)
return {oldest.id, oldest.name, oldest.options and cmsgpack.unpack(oldest.options).priority}
