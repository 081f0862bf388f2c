#!lua name=stock

-- Reserves several items for an order: all of them, or none. Each item's key
-- holds its stock. There is no code to put back what was taken before a
-- shortage: the function is atomic, so its error undoes that.

-- FCALL stock_reserve <1 + n> <order> <item>... <quantity>...
-- Returns what is left of each item.
local function reserve(keys, quantities)
  local order = keys[1]
  if #quantities ~= #keys - 1 then
    return redis.error_reply('ERR give one quantity for each item')
  end
  if redis.call('EXISTS', order) == 1 then
    return redis.error_reply('RESERVED ' .. order .. ' already has a reservation')
  end
  local left = {}
  for i, quantity in ipairs(quantities) do
    local item = keys[i + 1]
    if not quantity:match('^%d+$') then
      return redis.error_reply('ERR a quantity must be an integer of 0 or more')
    end
    left[i] = redis.call('DECRBY', item, quantity)
    if left[i] < 0 then
      return redis.error_reply('SOLDOUT ' .. item .. ' is short by ' .. -left[i])
    end
    redis.call('HINCRBY', order, item, quantity)
  end
  return left
end

-- FCALL stock_cancel 1 <order>
-- Puts an order's items back, and returns how many kinds it had.
local function cancel(keys)
  local held = redis.call('HGETALL', keys[1])
  for i = 1, #held, 2 do
    redis.call('INCRBY', held[i], held[i + 1])
  end
  redis.call('DEL', keys[1])
  return #held / 2
end

redis.register_function{function_name = 'stock_reserve', callback = reserve, flags = {'atomic'}}
redis.register_function{function_name = 'stock_cancel', callback = cancel, flags = {'atomic'}}
