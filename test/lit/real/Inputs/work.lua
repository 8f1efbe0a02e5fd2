-- Work for Lua: tables, strings, callbacks from C, and errors and coroutines, which it makes with longjmp.
local sum = 0
for round = 1, 45 do
  local numbers = {}
  for i = 1, 20000 do numbers[i] = (i * 7919 + round) % 10007 end
  table.sort(numbers, function(a, b) return a > b end)
  local text = table.concat(numbers, " "):gsub("%d+", function(digits) return #digits end)
  local next_number = coroutine.wrap(function() for i = 1, 5000 do coroutine.yield(numbers[i]) end end)
  for _ = 1, 5000 do sum = sum + select(2, pcall(error, next_number())) end
  sum = sum + #text
end
print(sum)
os.exit(4)
