#!lua name=runaway

-- Functions that never return, to try FUNCTION KILL on.

-- FCALL spin 1 <key>
local function spin()
  while true do end
end

-- FCALL write_then_spin 1 <key>
local function write_then_spin(keys)
  redis.call('SET', keys[1], 'unfinished')
  spin()
end

redis.register_function('spin', spin)
redis.register_function('write_then_spin', write_then_spin)
