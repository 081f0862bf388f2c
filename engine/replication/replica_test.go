package replication_test

import (
	"strconv"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

const library = `#!lua name=lib
local function get(keys) return redis.call('GET', keys[1]) end
redis.register_function('put', function(keys, args) return redis.call('SET', keys[1], args[1]) end)
redis.register_function{function_name = 'get', callback = get, flags = {'no-writes'}}
redis.register_function{function_name = 'get_stale', callback = get, flags = {'no-writes', 'allow-stale'}}
redis.register_function{function_name = 'one', callback = function() return 1 end, flags = {'no-writes', 'allow-stale'}}`

const readOnly = "-READONLY You can't write against a read only replica.…"

func TestAReplicaServesReadsOnly(t *testing.T) {
	primary, replica := start(t), start(t)
	primary.Do("FUNCTION", "LOAD", library)
	primary.Do("SET", "old", "1")
	replica.Do("SET", "own", "1")
	replica.follow(primary.Port)
	replica.catchUp(primary)
	primary.Expect("+OK", "FCALL", "put", "1", "new", "2")
	primary.Expect(":1", "WAIT", "1", "0")

	replica.Expect(`[nil "1" "2"]`, "MGET", "own", "old", "new")
	replica.Expect(`"2"`, "FCALL", "get", "1", "new")
	replica.Expect(`"2"`, "FCALL_RO", "get", "1", "new")
	replica.Expect(`"2"`, "EVAL_RO", "return redis.call('GET', 'new')", "0")
	replica.Expect(`"2"`, "EVAL", "return redis.call('GET', 'new')", "0")
	for _, write := range [][]string{
		{"SET", "key", "1"}, {"FCALL", "put", "1", "key", "1"}, {"EVAL", "return redis.call('SET', 'key', 1)", "0"},
		{"EVAL", "#!lua\nreturn 1", "0"}, {"FUNCTION", "FLUSH"}, {"FUNCTION", "LOAD", "REPLACE", library}, {"BLPOP", "list", "0"},
	} {
		replica.Expect(readOnly, write...)
	}
	replica.Expect("-ERR WAIT cannot be used with replica instances…", "WAIT", "0", "0")
	replica.Expect(`[…"role" "replica"…]`, "HELLO")

	port := strconv.Itoa(primary.Port)
	replica.Expect(`["slave" "127.0.0.1" :`+port+` "connected" :…]`, "ROLE")
	primary.Expect(`["master" :… [["127.0.0.1" "`+strconv.Itoa(replica.Port)+`" "…"]]]`, "ROLE")
	replica.Expect("+OK Already connected to specified master", "SLAVEOF", "127.0.0.1", port)
	replica.Expect("-ERR Invalid master port", "REPLICAOF", "127.0.0.1", "70000")
	replica.Expect("-ERR Invalid master host", "REPLICAOF", "a\r\nrole:master", "1")
	replica.Expect(`["replicaof" "127.0.0.1 `+port+`"]`, "CONFIG", "GET", "replicaof")
	replica.Expect(`"…flags=M …"`, "CLIENT", "LIST", "TYPE", "master")
	primary.Expect(`"…flags=S …"`, "CLIENT", "LIST", "TYPE", "replica")

	replica.Expect("+OK", "REPLICAOF", "NO", "ONE")
	replica.Expect("+OK", "FCALL", "put", "1", "key", "1")
	primary.await("connected_slaves", "0")
}

func TestAReplicaHidesExpiredKeysUntilThePrimaryDeletesThem(t *testing.T) {
	primary, replica := startPair(t)
	primary.Do("MULTI")
	primary.Do("SET", "key", "1", "PX", "20")
	primary.Do("CLIENT", "PAUSE", "100000", "WRITE") // which stops its expiry
	primary.Do("EXEC")
	replica.catchUp(primary)
	enginetest.Eventually(t, "the key to be hidden", func() bool { return replica.Do("GET", "key").Null })
	replica.Expect("[]", "KEYS", "*")
	replica.Expect(":1", "DBSIZE")
	primary.Do("CLIENT", "UNPAUSE")
	enginetest.Eventually(t, "the key to be deleted", func() bool { return replica.Do("DBSIZE").Text == "0" })
	replica.expectInfo("expired_keys", "0")
}

func TestAReplicaEvictsOnlyWhatItsPrimaryDoes(t *testing.T) {
	primary, replica := startPair(t)
	replica.Expect("+OK", "CONFIG", "SET", "maxmemory", "2mb", "maxmemory-policy", "allkeys-lru")
	primary.fill()
	replica.catchUp(primary)
	replica.Expect(":400", "DBSIZE")
	primary.Expect("+OK", "CONFIG", "SET", "maxmemory", "2mb", "maxmemory-policy", "allkeys-lru")
	enginetest.Eventually(t, "evictions to arrive", func() bool { return len(replica.Do("DBSIZE").Text) < len("400") })
	replica.catchUp(primary)
	replica.expectEqual(primary, enginetest.Replayed)
}

func TestAReplicasClientsHearOfThePrimarysWrites(t *testing.T) {
	primary, replica := startPair(t)
	subscriber, reader, tracker := replica.Dial(t), replica.Dial(t), replica.Dial(t)
	subscriber.Do("SUBSCRIBE", "news")
	reader.Send("XREAD", "BLOCK", "0", "STREAMS", "stream", "$")
	tracker.Do("HELLO", "3")
	tracker.Do("CLIENT", "TRACKING", "ON")
	tracker.Do("GET", "key")
	replica.await("blocked_clients", "1")

	primary.Do("EVAL", "redis.call('PUBLISH', 'news', 'hi') redis.call('XADD', 'stream', '1-1', 'f', 'v') redis.call('SET', 'key', 1)", "0")
	subscriber.ExpectNext(`["message" "news" "hi"]`)
	reader.ExpectNext(`[["stream" [["1-1" ["f" "v"]]]]]`)
	tracker.ExpectNext(`…"invalidate" ["key"]…`)

	// A full sync changes every key.
	watcher, other := replica.Dial(t), start(t)
	watcher.Do("WATCH", "key")
	replica.follow(other.Port)
	tracker.ExpectNext(`>["invalidate" _]`)
	watcher.Do("MULTI")
	watcher.Expect("*nil", "EXEC")
}

func TestALongCallOnAReplicaOnlyDelaysTheStream(t *testing.T) {
	primary, replica := startPair(t)
	replica.Do("CONFIG", "SET", "busy-reply-threshold", "1")
	spinner := replica.Dial(t)
	spinner.Send("EVAL_RO", "while true do end", "0")
	enginetest.Eventually(t, "BUSY", func() bool { return replica.Do("PING").Type == '-' })
	primary.Do("SET", "key", "1")
	primary.Expect(":0", "WAIT", "1", "50")
	replica.Expect("+OK", "SCRIPT", "KILL")
	primary.Expect(":1", "WAIT", "1", "0")
	primary.expectInfo("sync_partial_ok", "0")
}

func TestAStaleReplicaCanRefuseReads(t *testing.T) {
	primary, replica := startPair(t)
	primary.Do("FUNCTION", "LOAD", library)
	replica.catchUp(primary)
	replica.Do("CONFIG", "SET", "replica-serve-stale-data", "no")
	replica.Expect("nil", "GET", "key")
	_ = primary.Close()
	replica.await("master_link_status", "down")

	const down = "-MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
	replica.Expect(down, "GET", "key")
	replica.Expect(down, "FCALL", "get", "1", "key")
	replica.Expect(down, "EVAL", "return 1", "0")
	replica.Expect("-ERR Can not execute the command on a stale replica…", "FCALL", "get_stale", "1", "key")
	replica.Expect(":1", "FCALL", "one", "0")
	replica.Do("CONFIG", "SET", "replica-serve-stale-data", "yes")
	replica.Expect("nil", "GET", "key")
}

func TestDemotionEndsBlockedCommandsAndQueuedWrites(t *testing.T) {
	primary, demoted := start(t), start(t)
	blocked, waiting, queued := demoted.Dial(t), demoted.Dial(t), demoted.Dial(t)
	blocked.Send("BLPOP", "list", "0")
	waiting.Send("WAIT", "1", "0")
	queued.Do("MULTI")
	queued.Do("SET", "key", "1")
	demoted.await("blocked_clients", "2")
	demoted.follow(primary.Port)
	blocked.ExpectNext("-UNBLOCKED …")
	waiting.ExpectNext("-UNBLOCKED …")
	queued.Expect("-EXECABORT Transaction discarded because of: READONLY …", "EXEC")
}

func TestPromotionNeedsNoFullSync(t *testing.T) {
	old, promoted := startPair(t)
	sibling, child := start(t), start(t)
	sibling.follow(old.Port)
	child.follow(promoted.Port)
	old.Do("SELECT", "1")
	old.Do("SET", "before", "1")
	for _, n := range []node{promoted, sibling, child} {
		n.catchUp(old)
	}

	promoted.Do("MULTI") // as Sentinel does it, here with no config file
	for _, command := range [][]string{{"SLAVEOF", "NO", "ONE"}, {"CONFIG", "REWRITE"}, {"CLIENT", "KILL", "TYPE", "normal"}} {
		promoted.Expect("+QUEUED", command...)
	}
	promoted.Expect("[+OK -ERR … :0]", "EXEC")
	promoted.Do("CONFIG", "RESETSTAT")
	promoted.Do("SET", "after", "1")
	old.follow(promoted.Port)
	sibling.follow(promoted.Port)
	for _, n := range []node{old, sibling, child} {
		n.catchUp(promoted)
		n.expectEqual(promoted, enginetest.Replayed)
	}
	promoted.expectInfo("sync_full", "0")
}

func TestAPrimaryThatWentOnAloneIsSyncedInFull(t *testing.T) {
	old, promoted := startPair(t)
	promoted.Do("REPLICAOF", "NO", "ONE")
	promoted.Do("SET", "kept", "a value that takes the stream further than the other")
	old.Do("MULTI")
	old.Do("SET", "lost", "1")
	old.Do("REPLICAOF", "127.0.0.1", strconv.Itoa(promoted.Port))
	old.Expect("[+OK +OK]", "EXEC")
	old.catchUp(promoted)
	old.Expect(`["kept"]`, "KEYS", "*")
	promoted.expectInfo("sync_partial_err", "1")
}

func TestLoggingInToThePrimary(t *testing.T) {
	primary, replica := start(t), start(t)
	primary.Do("ACL", "SETUSER", "copier", "on", ">secret", "+psync", "+replconf", "+ping")
	primary.Do("CONFIG", "SET", "requirepass", "other")
	replica.follow(primary.Port)
	replica.await("master_link_error", "the primary wants a password: set masterauth")
	replica.Do("CONFIG", "SET", "masterauth", "secret")
	replica.await("master_link_error", "…WRONGPASS…")
	replica.Do("CONFIG", "SET", "masteruser", "copier")
	replica.catchUp(primary)
	replica.expectInfo("master_link_error", "")
}

func TestFollowingThroughTLS(t *testing.T) {
	trusted, _ := enginetest.NewCertificate(t)
	unknown, _ := enginetest.NewCertificate(t)
	files := func(own, authority string) settings {
		return settings{"tls-cert-file": own, "tls-key-file": own, "tls-ca-cert-file": authority, "tls-replication": "yes"}
	}
	port := enginetest.FreePort(t)
	primary := start(t, files(trusted, trusted), settings{"tls-port": strconv.Itoa(port)})
	primary.fill()
	follow := settings{"replicaof": "localhost " + strconv.Itoa(port)}

	start(t, follow, files(trusted, unknown)).await("master_link_error", "…unknown authority…")
	start(t, follow, files(unknown, trusted)).await("master_link_error", "…tls…")
	replica := start(t, follow, files(trusted, trusted))
	replica.catchUp(primary)
	primary.Do("SET", "key", "1")
	primary.Expect(":1", "WAIT", "1", "0")
	replica.Expect(":401", "DBSIZE")
}
