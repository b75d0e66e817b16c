-- Runs a health check on each object of a file, and prints "status<TAB>message" for each.
-- Argo CD leaves most standard libraries closed; here the check gets ipairs, pairs, and the two
-- functions of os that Argo CD lets it require.
local check, objects = arg[1], dofile(arg[2])
debug.setmetatable("", nil)
local function safe(name) return ({os = {time = os.time, date = os.date}})[name] end
for _, object in ipairs(objects) do
  -- As Argo CD's GetResourceHealth does, before it looks for a check.
  local health = object.metadata.deletionTimestamp and {status = "Progressing", message = "Pending deletion"}
    or assert(loadfile(check, "t", {obj = object, ipairs = ipairs, pairs = pairs, require = safe}))()
  print(health.status .. "\t" .. health.message)
end
