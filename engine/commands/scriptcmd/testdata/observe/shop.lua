#!lua name=shop
redis.log(redis.LOG_DEBUG, 'opening')
local calls = 0

redis.register_function('sell', function(keys, args)
  calls = calls + 1
  local left = redis.call('DECRBY', keys[1], args[1])
  redis.call('PUBLISH', 'sales', args[1])
  redis.log(redis.LOG_WARNING, 'left:\n' .. left)
  return {calls, left}
end)

redis.register_function{function_name = 'refuse', flags = {'atomic'}, description = 'Fails.', callback = function(keys)
  redis.call('SET', keys[1], 'not a number')
  redis.pcall('INCR', keys[1])
  return redis.error_reply('SOLDOUT')
end}

-- Calls each function that is named, and returns its own count of calls.
redis.register_function('relay', function(keys, names)
  calls = calls + 1
  for _, name in ipairs(names) do pcall(redis.fcall, name, keys) end
  return calls
end)

-- Runs a number of commands, and then never returns.
redis.register_function('churn', function(keys, args)
  for _ = 1, tonumber(args[1]) do redis.call('INCR', keys[1]) end
  redis.log(redis.LOG_NOTICE, 'spinning')
  while true do end
end)

redis.register_function('flood', function()
  local line, lines = string.rep('x', 1000), {}
  for i = 1, 10000 do lines[i] = line end
  return lines
end)
