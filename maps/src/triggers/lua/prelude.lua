-- Makes Lua the same on every run and system, shuts it in, and adds what the game adds.
local host = ...
local rawnext, rawset, rawget, type, error, select = next, rawset, rawget, type, error, select
local rawsetmetatable, getmetatable, rawtostring, rawformat = setmetatable, getmetatable, tostring, string.format
local rawsort, unpack, pack, yield = table.sort, table.unpack, table.pack, coroutine.yield
local tonumber, gsub, spend, search = tonumber, string.gsub, host.spend, host.search

-- No step is counted within Lua's own library, so a call that may be long is paid for beforehand.
local function paid(library, name, price)
    local library_function = library[name]
    library[name] = function(...)
        local steps = price(...)
        if steps and steps > 64 then spend(steps + 0.0) end
        return library_function(...)
    end
end
local function real(it, default) return (tonumber(it) or default or 0) + 0.0 end
paid(string, "rep", function(_, count) return real(count) / 8 end)
paid(table, "move", function(_, first, last) return real(last) - real(first) end)
paid(table, "concat", function(list, _, first, last) return real(last or #list) - real(first, 1) end)
paid(table, "insert", function(list, at, ...) return select("#", ...) > 0 and (#list - real(at)) / 4 end)
paid(table, "remove", function(list, at) return at and (#list - real(at)) / 4 end)
local function seek(text, pattern, at, count)
    at = real(at, 1)
    search(text, pattern, at < 0 and #rawtostring(text) + at or at - 1, count)
end
paid(string, "match", function(text, pattern, at) seek(text, pattern, at, 1) end)
paid(string, "gsub", function(text, pattern, _, count) seek(text, pattern, 1, real(count, 1 / 0)) end)
-- A `^` is no anchor to `gmatch`, and nothing is special in a plain search.
paid(string, "gmatch", function(text, pattern) seek(text, gsub(pattern, "^^", "%%^"), 1, 1 / 0) end)
paid(string, "find", function(text, pattern, at, is_plain) seek(text, is_plain and gsub(pattern, "%p", "%%%0") or pattern, at, 1) end)

-- Each `a ^ b` has been made `('').__base(a) ^ b`.
local pow = host.pow
local power = { __pow = function(box, exponent)
    local base = box[1]
    if not (tonumber(base) and tonumber(exponent)) then return base ^ exponent end
    return exponent == 2 and (base + 0.0) * base or pow(base + 0.0, exponent + 0.0)
end }
function string.__base(base) return rawsetmetatable({ base }, power) end

-- Tables, functions and threads are numbered as they become keys, since their addresses vary.
local numbers, count = rawsetmetatable({}, { __mode = "k" }), 0
local numbered = { table = true, ["function"] = true, thread = true }
local function key(it)
    if numbered[type(it)] and not numbers[it] then
        count = count + 1
        numbers[it] = count
    end
    return it
end
string.__key = key
function _G.rawset(t, k, v) return rawset(t, key(k), v) end

local function before(a, b)
    local kind, other = type(a), type(b)
    if kind ~= other then return kind < other end
    if kind == "number" or kind == "string" then return a < b end
    if kind == "boolean" then return b and not a end
    if kind == "userdata" then return host.number(a) < host.number(b) end
    return numbers[key(a)] < numbers[key(b)]
end

local function ordered(t)
    local keys = {}
    for k in rawnext, t do keys[#keys + 1] = k end
    rawsort(keys, before)
    return keys
end

-- For each table that `next` is going through: its keys in order, and the place of each.
local walks = rawsetmetatable({}, { __mode = "k" })
function next(t, last)
    if last == nil then
        local first = rawnext(t)
        for k in rawnext, t do if before(k, first) then first = k end end
        walks[t] = nil
        if first == nil then return nil end
        return first, rawget(t, first)
    end
    local walk = walks[t]
    if not (walk and walk.places[last]) then
        walk = { keys = ordered(t), places = {} }
        walk.places[last] = 0
        for at, k in ipairs(walk.keys) do
            walk.places[k] = at
            if not before(last, k) then walk.places[last] = at end
        end
        walks[t] = walk
    end
    for at = walk.places[last] + 1, #walk.keys do
        local k = walk.keys[at]
        if rawget(t, k) ~= nil then return k, rawget(t, k) end
    end
    return nil
end

local function metafield(it, name)
    local meta = getmetatable(it)
    return type(meta) == "table" and rawget(meta, name)
end

local next = next
function pairs(t)
    local own = metafield(t, "__pairs")
    if own then return own(t) end
    if type(t) ~= "table" then error("bad argument #1 to 'pairs' (table expected, got " .. type(t) .. ")", 2) end
    return next, t, nil
end

-- When the collector runs differs between systems, so nothing may depend on it.
function setmetatable(t, meta)
    if type(meta) == "table" then
        rawset(meta, "__gc", nil)
        rawset(meta, "__mode", nil)
    end
    return rawsetmetatable(t, meta)
end

local function tostring(it)
    if type(it) == "userdata" then return rawformat("handle: %08X", host.number(it)) end
    if not numbered[type(it)] or metafield(it, "__tostring") then return rawtostring(it) end
    return rawformat("%s: %08X", type(it), numbers[key(it)])
end
_G.tostring = tostring

function string.format(...)
    local all = pack(...)
    for at = 2, all.n do
        if numbered[type(all[at])] or type(all[at]) == "userdata" then all[at] = tostring(all[at]) end
    end
    return rawformat(unpack(all, 1, all.n))
end

-- Lua's own sort draws its pivots from the clock. This one merges.
function table.sort(list, less)
    less = less or function(a, b) return a < b end
    local length, width, from, to = #list, 1, table.move(list, 1, #list, 1, {}), {}
    while width < length do
        for start = 1, length, 2 * width do
            local middle, stop = math.min(start + width, length + 1), math.min(start + 2 * width, length + 1)
            local a, b = start, middle
            for at = start, stop - 1 do
                if a < middle and (b == stop or not less(from[b], from[a])) then
                    to[at], a = from[a], a + 1
                else
                    to[at], b = from[b], b + 1
                end
            end
        end
        from, to, width = to, from, 2 * width
    end
    table.move(from, 1, length, 1, list)
end

-- A thread that is over its limit cannot catch that.
local function pass(ok, ...)
    if not ok and host.is_halted() then error((...), 0) end
    return ok, ...
end
local rawpcall, rawxpcall, resume = pcall, xpcall, coroutine.resume
function pcall(...) return pass(rawpcall(...)) end
function coroutine.resume(...) return pass(resume(...)) end
function xpcall(f, handler, ...)
    return pass(rawxpcall(f, function(why) return host.is_halted() and why or handler(why) end, ...))
end

local rawload = load
function load(text, _, _, ...)
    if type(text) == "function" then
        local pieces = {}
        for piece in text do
            if piece == "" then break end
            pieces[#pieces + 1] = piece
        end
        text = table.concat(pieces)
    end
    local code, name = host.prepare(text)
    return rawload(code, name, "t", ...)
end

local loaded, preload = {}, {}
package = { loaded = loaded, preload = preload, path = "?.lua" }
function require(name)
    if loaded[name] == nil then
        local code, chunk = host.module(name)
        local loader = preload[name] or code and assert(rawload(code, chunk, "t"))
        local module = (loader or error("module '" .. name .. "' not found", 2))(name)
        if loaded[name] == nil then loaded[name] = module == nil or module end
    end
    return loaded[name]
end

for name, own in rawnext, host.math do math[name] = own end
function math.random(least, most)
    if not least then return host.draw() / 4294967296 end
    if not most then least, most = 1, least end
    return math.floor(least) + math.floor(host.draw() / 4294967296 * (most - least + 1))
end
math.randomseed, print, dofile, loadfile, string.dump = function() end, function() end, nil, nil, nil
function collectgarbage() return 0 end
os = { clock = host.now, time = host.now, difftime = function(a, b) return a - b end, date = host.now }

function FourCC(id) return (string.unpack(">i4", id)) end
function __jarray(default) return rawsetmetatable({}, { __index = function() return default end }) end
__bj = rawsetmetatable({}, {
    __index = function(_, name)
        local value, is_array = host.get(name)
        if not is_array then return value end
        return rawsetmetatable({}, {
            __index = function(_, at) return (host.get(name, at)) end,
            __newindex = function(_, at, new) host.set(name, new, at) end,
        })
    end,
    __newindex = function(_, name, new) host.set(name, new) end,
})

-- Wraps a function of the game that may wait. By then daystep knows when to resume this thread.
local function waiter(native)
    return function(...)
        local value, waits = native(...)
        if waits then yield() end
        return value
    end
end

-- A thread's body catches its own error, since the traceback that mlua would make takes long.
local fail = host.fail
return waiter, function(code)
    local ok, value = rawxpcall(code, fail)
    if ok then return value end
    -- Lua calls no handler when its memory runs out.
    if value then fail(value) end
end
