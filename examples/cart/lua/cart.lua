#!lua name=cart

-- FCALL json_update 1 <cart> <sku>
-- Counts a visit to a cart that is stored as JSON, and sets one of its items.
local function json_update(keys, args)
  local stored = redis.call('GET', keys[1])
  local cart = stored and cjson.decode(stored)
    or {owner = 'ada', currency = 'EUR', visits = 0, tags = {'new', 'mobile', 'eu'}, items = {}}
  cart.visits = cart.visits + 1
  cart.items[args[1]] = {quantity = cart.visits % 5 + 1, price = 19.99}
  redis.call('SET', keys[1], cjson.encode(cart))
  return cart.visits
end

redis.register_function('json_update', json_update)
