-- 1 board player:<random> 7
redis.call('ZINCRBY', KEYS[1], ARGV[2], ARGV[1])
local flat = redis.call('ZREVRANGE', KEYS[1], 0, 9, 'WITHSCORES')
local top = {}
for i = 1, #flat, 2 do
  top[#top + 1] = {rank = #top + 1, id = flat[i]:match('(%d+)$'), score = tonumber(flat[i + 1])}
end
return cjson.encode(top)
