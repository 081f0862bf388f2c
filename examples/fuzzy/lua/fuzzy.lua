#!lua name=fuzzy

-- FCALL edit_distance 0 <a> <b>
local function edit_distance(_, args)
  local a, b = {args[1]:byte(1, -1)}, {args[2]:byte(1, -1)}
  local width = #b
  local row = {}
  for j = 0, width do row[j + 1] = j end
  for i = 1, #a do
    local diagonal, x = row[1], a[i]
    row[1] = i
    for j = 1, width do
      local best = diagonal
      if x ~= b[j] then best = best + 1 end
      diagonal = row[j + 1]
      if diagonal + 1 < best then best = diagonal + 1 end
      if row[j] + 1 < best then best = row[j] + 1 end
      row[j + 1] = best
    end
  end
  return row[width + 1]
end

redis.register_function{
  function_name = 'edit_distance',
  callback = edit_distance,
  flags = {'no-writes'},
  description = 'Counts the single-byte edits that turn one string into another.',
}
