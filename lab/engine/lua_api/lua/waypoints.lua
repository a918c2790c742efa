-- Makes a path out of its coordinates, x and y in turn. Python would take four times as long to make the tables.

return function(...)
  local coordinates, path = {...}, {}
  for index = 1, #coordinates / 2 do
    path[index] = {position = {x = coordinates[2 * index - 1], y = coordinates[2 * index]}}
  end
  return path
end
