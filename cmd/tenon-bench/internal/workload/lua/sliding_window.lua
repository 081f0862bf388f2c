-- 1 window:<random> 1000 20
local window, limit = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
local used = redis.call('ZCARD', KEYS[1])
if used >= limit then return {0, used} end
redis.call('ZADD', KEYS[1], now, string.format('%s.%06d', time[1], time[2]))
redis.call('PEXPIRE', KEYS[1], window)
return {1, used + 1}
