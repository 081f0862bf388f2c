#!lua name=lock

-- A lock with fencing tokens. A holder can stall past its lease and not know it,
-- so each holder gets a higher token, and the resource refuses lower ones.

-- FCALL lock_acquire 2 <lock> <counter> <owner> <lease in ms>
-- Returns the token, or nil while the lock is held.
local function acquire(keys, args)
  if not redis.call('SET', keys[1], args[1], 'NX', 'PX', args[2]) then
    return nil
  end
  return redis.call('INCR', keys[2])
end

-- FCALL lock_release 1 <lock> <owner>
-- Returns 1, or 0 if the lock is not the owner's.
local function release(keys, args)
  if redis.call('GET', keys[1]) ~= args[1] then
    return 0
  end
  return redis.call('DEL', keys[1])
end

-- FCALL fenced_write 1 <resource> <token> <value>
local function fenced_write(keys, args)
  local newest = redis.call('HGET', keys[1], 'token') or '0'
  if tonumber(args[1]) < tonumber(newest) then
    return redis.error_reply('STALE token ' .. args[1] .. ' is older than ' .. newest)
  end
  redis.call('HSET', keys[1], 'token', args[1], 'value', args[2])
  return redis.status_reply('OK')
end

redis.register_function{function_name = 'lock_acquire', callback = acquire, flags = {'atomic'}}
redis.register_function('lock_release', release)
redis.register_function('fenced_write', fenced_write)
