import { KEYS_KEPT_MS } from './store.ts';

/**
 * Each call is one script, and so atomic. Under the prefix:
 *
 *   ids, seqs              counters
 *   addresses              hash of address to thread
 *   waiting:PLATFORM       threads with work, scored by when they may be claimed
 *   thread:ID              hash of head, token and platform
 *   names:ID               set of its addresses
 *   seen:ID                keys, scored by when they came
 *   inbox:ID               "seq body", scored by seq
 *   messages:ID            bodies, scored by id
 *   times:ID               ids, scored by timestamp
 *   platform-ids:ID        hash of the platform's id to ours
 *   transcript:USER        list of entries
 *   begun                  set if the first start found no data, so none is from version 0.1.0
 *   keys                   for a throwaway run, set of the keys that it may have written
 *   list                   for all throwaway runs together, hash of scope to run
 */
const prelude = (isWriting: boolean) => `
local a = cjson.decode(ARGV[2])
local function key(...)
  local name = table.concat({ARGV[1], ...}, ':')
  if a.isRun and ${isWriting} then redis.call('SADD', ARGV[1] .. ':keys', name) end
  return name
end
local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
local function file(filing)
  local list = key('transcript', filing.userKey)
  redis.call('RPUSH', list, filing.body)
  redis.call('LTRIM', list, -filing.keep, -1)
  redis.call('PEXPIRE', list, filing.ttlMs)
end
local function write(id)
  redis.call('HSET', key('thread', id), 'head', a.head)
  for _, message in ipairs(a.messages) do
    redis.call('ZREMRANGEBYSCORE', key('messages', id), message.id, message.id)
    redis.call('ZADD', key('messages', id), message.id, message.body)
    redis.call('ZADD', key('times', id), message.timestamp, message.id)
    redis.call('HSET', key('platform-ids', id), message.platformId, message.id)
  end
end
local function waiting(id) return key('waiting', redis.call('HGET', key('thread', id), 'platform') or '') end
local function remove(id)
  redis.call('ZREM', waiting(id), id)
  for _, kind in ipairs({'thread', 'names', 'seen', 'inbox', 'messages', 'times', 'platform-ids'}) do
    redis.call('DEL', key(kind, id))
  end
end`;

// A script that may write says so in its first line. A server that is full or read-only then refuses it whole.
const writing = (body: string) => `#!lua${prelude(true)}${body}`;
const reading = (body: string) => `#!lua flags=no-writes${prelude(false)}${body}`;

export const SCRIPTS = {
  ping: writing(' return 1'),

  // The client's user may be forbidden the keys under the older prefix, and then has no data there.
  begin: writing(`
if redis.call('EXISTS', key('begun'), key('seqs')) > 0 then return 1 end
local older = a.olderPrefix
if older and redis.pcall('EXISTS', older .. ':seqs') == 1 and redis.call('EXISTS', older .. ':begun') == 0 then
  return 0
end
redis.call('SET', key('begun'), 1)
return 1`),

  addRun: writing(`
redis.call('HSET', key('list'), a.scope, a.json)
return redis.call('HVALS', key('list'))`),

  removeRun: writing(`
redis.call('HDEL', key('list'), a.scope)`),

  dropKeys: writing(`
for _, name in ipairs(redis.call('SMEMBERS', key('keys'))) do redis.call('UNLINK', name) end
redis.call('UNLINK', key('keys'))`),

  admit: writing(`
local id
for _, address in ipairs(a.addresses) do id = id or redis.call('HGET', key('addresses'), address) end
id = id or a.addresses[1]
redis.call('ZREMRANGEBYSCORE', key('seen', id), '-inf', now() - ${KEYS_KEPT_MS})
if redis.call('ZADD', key('seen', id), 'NX', now(), a.key) == 0 then return nil end
redis.call('PEXPIRE', key('seen', id), ${KEYS_KEPT_MS})
for _, address in ipairs(a.addresses) do
  redis.call('HSET', key('addresses'), address, id)
  redis.call('SADD', key('names', id), address)
end
local seq = redis.call('INCR', key('seqs'))
redis.call('HSET', key('thread', id), 'platform', a.platform)
redis.call('ZADD', key('inbox', id), seq, string.format('%d ', seq) .. a.body)
redis.call('ZADD', key('waiting', a.platform), 'NX', now(), id)
return id`),

  waiting: reading(`
return redis.call('ZRANGE', key('waiting', a.platform), '-inf', now(), 'BYSCORE', 'LIMIT', 0, a.limit)`),

  claim: writing(`
local due = redis.call('ZSCORE', key('waiting', a.platform), a.threadId)
if not due or tonumber(due) > now() then return nil end
redis.call('ZADD', key('waiting', a.platform), now() + a.leaseMs, a.threadId)
redis.call('HSET', key('thread', a.threadId), 'token', a.token)
return redis.call('HGET', key('thread', a.threadId), 'head') or ''`),

  commit: writing(`
local id = a.threadId
if redis.call('HGET', key('thread', id), 'token') ~= a.token then return 0 end
write(id)
for _, filing in ipairs(a.filings) do file(filing) end
for _, seq in ipairs(a.taken) do redis.call('ZREMRANGEBYSCORE', key('inbox', id), seq, seq) end
if a.leaseMs == 0 then redis.call('HDEL', key('thread', id), 'token') end
if a.leaseMs > 0 or a.isUnfinished or redis.call('EXISTS', key('inbox', id)) == 1 then
  redis.call('ZADD', key('waiting', a.platform), now() + a.leaseMs, id)
else
  redis.call('ZREM', key('waiting', a.platform), id)
end
return 1`),

  readInbox: reading(`
return redis.call('ZRANGE', key('inbox', a.threadId), 0, a.limit - 1)`),

  nextId: writing(`
return redis.call('INCR', key('ids'))`),

  readMessages: reading(`
local function newest(kind, upTo, limit)
  return redis.call('ZRANGE', key(kind, a.threadId), upTo, '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, limit)
end
local last = newest('times', a.beforeTime - 1, 1)[1]
if not last then return {} end
return newest('messages', math.min(tonumber(last), a.beforeId - 1), a.limit)`),

  findId: reading(`
return redis.call('HGET', key('platform-ids', a.threadId), a.platformId)`),

  locate: reading(`
local id = a.name
if redis.call('EXISTS', key('thread', id)) == 0 then id = redis.call('HGET', key('addresses'), id) end
if not id then return nil end
local head = redis.call('HGET', key('thread', id), 'head') or ''
return cjson.encode({threadId = id, head = head, hasWork = redis.call('ZSCORE', waiting(id), id) ~= false})`),

  merge: writing(`
local id, other = a.threadId, a.otherId
if redis.call('HGET', key('thread', id), 'token') ~= a.token then return 0 end
if redis.call('EXISTS', key('thread', other)) == 0 or redis.call('ZSCORE', waiting(other), other) then return 0 end
write(id)
for _, address in ipairs(redis.call('SMEMBERS', key('names', other))) do
  if redis.call('HGET', key('addresses'), address) == other then
    redis.call('HSET', key('addresses'), address, id)
    redis.call('SADD', key('names', id), address)
  end
end
remove(other)
return 1`),

  erase: writing(`
local id = a.threadId
for _, address in ipairs(redis.call('SMEMBERS', key('names', id))) do
  if redis.call('HGET', key('addresses'), address) == id then redis.call('HDEL', key('addresses'), address) end
end
remove(id)`),

  appendEntry: writing(' file(a)'),

  readEntries: reading(`
return redis.call('LRANGE', key('transcript', a.userKey), 0, -1)`),

  deleteEntries: writing(`
local count = redis.call('LLEN', key('transcript', a.userKey))
redis.call('DEL', key('transcript', a.userKey))
return count`),
};
