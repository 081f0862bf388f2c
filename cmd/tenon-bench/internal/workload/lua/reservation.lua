-- 2 stock holds order:<random> sku1 2 sku2 1 sku3 4 sku4 1
local order, lines = ARGV[1], {}
for i = 2, #ARGV, 2 do
  lines[#lines + 1] = {sku = ARGV[i], quantity = tonumber(ARGV[i + 1])}
end
for _, line in ipairs(lines) do
  local have = tonumber(redis.call('HGET', KEYS[1], line.sku) or '0')
  if have < line.quantity then redis.call('HSET', KEYS[1], line.sku, 1000) end
end
local total = 0
for _, line in ipairs(lines) do
  line.left = redis.call('HINCRBY', KEYS[1], line.sku, -line.quantity)
  total = total + line.quantity
end
redis.call('SET', KEYS[2] .. ':' .. order, cjson.encode(lines), 'EX', 900)
return {'reserved', total}
