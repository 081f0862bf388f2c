#!lua name=ratelimit

-- FCALL token_bucket 1 <bucket> <rate> <capacity> <cost>
local function token_bucket(keys, args)
  local rate, capacity, cost = tonumber(args[1]), tonumber(args[2]), tonumber(args[3])
  local time = redis.call('TIME')
  local now = tonumber(time[1]) * 1000 + math.floor(tonumber(time[2]) / 1000)
  local state = redis.call('HMGET', keys[1], 'tokens', 'at')
  local tokens = tonumber(state[1]) or capacity
  local at = tonumber(state[2]) or now
  tokens = math.min(capacity, tokens + (now - at) * rate / 1000)
  local allowed = 0
  if tokens >= cost then
    tokens = tokens - cost
    allowed = 1
  end
  redis.call('HSET', keys[1], 'tokens', tokens, 'at', now)
  redis.call('PEXPIRE', keys[1], 60000)
  return {allowed, math.floor(tokens)}
end

redis.register_function{
  function_name = 'token_bucket',
  callback = token_bucket,
  description = 'Takes tokens from a bucket, and returns [allowed, tokens left].',
}
