#!lua name=lua_bank
-- The same functions as in bank/main.go.

redis.register_function('lua_do', function(_, args)
  if args[1] ~= 'FCALL' then
    return redis.call(unpack(args))
  end
  local last_key = 3 + args[3]
  return redis.fcall(args[2], {unpack(args, 4, last_key)}, {unpack(args, last_key + 1)})
end)

local function move(keys, args)
  local amount, twist = args[1], args[2]
  local from = redis.call('DECRBY', keys[1], amount)
  if twist == 'linger' then
    for _ = 1, 200000 do end
  elseif twist == 'spin' then
    while true do end
  elseif twist == 'fail' then
    return redis.error_reply('FAILED on purpose')
  elseif twist == 'panic' then
    error('FAILED on purpose')
  end
  return {from, redis.call('INCRBY', keys[2], amount)}
end

redis.register_function{function_name = 'lua_move', callback = move, flags = {'atomic'}}
