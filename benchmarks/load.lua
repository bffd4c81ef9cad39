-- For wrk: send the prepared requests of a file, round and round or each once, and report as JSON.
local ffi = require("ffi")
ffi.cdef("int kill(int pid, int signal); int getpid(void);")
local SIGINT = 2

local requests, sent, once = {}, 0, false

function init(arguments)
   local file = assert(io.open(arguments[1], "rb"))
   for request in file:read("*a"):gmatch("[^%z]+") do
      requests[#requests + 1] = request
   end
   once = arguments[2] == "once"
end

function request()
   if once and sent == #requests then
      wrk.thread:stop()
      ffi.C.kill(ffi.C.getpid(), SIGINT) -- or wrk would wait out its time, and count it
   end
   sent = sent + 1
   return requests[(sent - 1) % #requests + 1]
end

function done(summary, latency)
   local errors = summary.errors
   print(string.format(
      '{"answers": %d, "seconds": %f, "median": %f, "p99": %f, "failures": %d}',
      summary.requests, summary.duration / 1e6,
      latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
      errors.connect + errors.read + errors.write + errors.status + errors.timeout
   ))
end
