#!lua name=audit
local calls = 0

redis.register_function('tally', function(keys)
  calls = calls + 1
  return {calls, redis.call('INCR', keys[1])}
end)
