-- 4 waiting ids events job: send-mail {"to":"user<random>@example.com"}
local rcall = redis.call
local function store(key, job)
  local fields = {}
  for name, value in pairs(job) do
    table.insert(fields, name)
    table.insert(fields, value)
  end
  rcall('HSET', key, unpack(fields))
end
local function take(key)
  local fields, job = rcall('HGETALL', key), {}
  for i = 1, #fields, 2 do job[fields[i]] = fields[i + 1] end
  rcall('DEL', key)
  return job
end
local id = tostring(rcall('INCR', KEYS[2]))
local options = cmsgpack.pack({attempts = 3, backoff = {type = 'exponential', delay = 1000}})
store(KEYS[4] .. id, {name = ARGV[1], data = ARGV[2], options = options, attemptsMade = 0})
rcall('XADD', KEYS[3], 'MAXLEN', '~', 1000, '*', 'event', 'waiting', 'id', id)
if rcall('LPUSH', KEYS[1], id) <= 100 then return {} end
local oldest = rcall('RPOP', KEYS[1])
local job = take(KEYS[4] .. oldest)
return {oldest, job.name, job.data, cmsgpack.unpack(job.options).attempts}
