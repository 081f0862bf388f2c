package rdb_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/store"
)

const (
	databases     = 3
	sampleLibrary = "#!lua name=sample\nredis.register_function('greet', function() return 'hello' end)"
)

// fill gives a server the data that the files in testdata hold: every type, in each
// of its encodings. Those files must be written again if it changes.
func fill(t testing.TB, c *enginetest.Conn) {
	do := func(command string, more ...string) {
		t.Helper()
		if reply := c.Do(append(strings.Fields(command), more...)...); reply.Type == '-' {
			t.Fatalf("%s: %v", command, reply)
		}
	}
	numbers := strings.Fields(`0 12 13 127 128 -1 -128 -129 4095 4096 -4096 -4097 32767 32768 -32768 -32769 8388607 8388608
		-8388608 -8388609 2147483647 2147483648 -2147483648 -2147483649 9223372036854775807 -9223372036854775808`)
	texts := []string{"", "007", "+1", "-0", "1.5", "9223372036854775808", "a\r\n\x00\xff"}
	for _, n := range []int{63, 64, 125, 126, 253, 254, 4095, 4096, 16383, 16384, 70000} {
		texts = append(texts, strings.Repeat("abc", n)[:n])
	}
	all := slices.Concat(numbers, texts)
	for i, text := range all {
		do("SET string"+strconv.Itoa(i), text)
		do("HSET hash", text, all[len(all)-1-i])
		do("ZADD zset 1", text)
		do("XADD stream 5-"+strconv.Itoa(i), "field", text)
	}
	do("SET", "", "empty name")
	do("SET 42 number PXAT 4102444800123")
	do("RPUSH list", all...)
	do("SADD set", all...)
	do("RPUSH small-list b 1 a")
	do("HSET small-hash z 1 a x", numbers...)
	do("SADD small-int16 3 -2 1")
	do("SADD small-int32 70000 -2")
	do("SADD small-int64", numbers...)
	do("SADD small-words z 10 a 2")
	do("SADD small-words-gone z 10 2 7")
	do("SREM small-words-gone z")
	do("ZADD small-zset inf top -inf bottom 0.1 tenth 1e300 huge 5e-324 tiny 3 b 3 a 3 7 -9007199254740993 whole")
	do("PEXPIREAT small-zset 4102444800000")

	do("SELECT 2")
	for i := range 600 {
		n := strconv.Itoa(i * 7919 % 1000)
		do("SADD integers " + n)
		if i < 250 {
			do("LPUSH list " + n)
			do("ZADD zset " + n + ".5 m" + n)
			do(fmt.Sprintf("XADD stream %d-%d %c %s", 1+i/3, 100-i/3+i%3*50, 'a'+i%7/6, n))
		}
	}
	do("XADD stream 18446744073709551615-1 a 1 a 2")
	do("XGROUP CREATE stream readers 0")
	do("XGROUP CREATE stream 7 $")
	do("XGROUP CREATECONSUMER stream readers idle")
	do("XREADGROUP GROUP readers first COUNT 5 STREAMS stream >")
	do("XREADGROUP GROUP readers second COUNT 3 STREAMS stream >")
	do("XCLAIM stream readers second 0 1-150 RETRYCOUNT 70")
	do("XACK stream readers 1-200")
	do("XDEL stream 1-100 2-149 40-61")
	do("XGROUP CREATE empty group $ MKSTREAM")
	do("XADD drained MAXLEN 0 9-9 a b")
	do("SELECT 0")
	c.Do("FUNCTION", "LOAD", sampleLibrary) // Redis 6.2 has no functions
}

// What describe may have to leave out.
var (
	// times differ from one run of fill to the next.
	times = []string{"seen-time", "active-time", "delivery-time"}
	// Redis 6.2 has none of these, and no order in a set of words.
	since7 = []string{"active-time", "max-deleted-entry-id", "entries-added", "entries-read", "small-words", "small-words-gone"}
)

// describe gives a line for each key, the same on any server. It shows the order of
// the keys whose names start with "small".
func describe(c *enginetest.Conn, hidden ...string) (lines []string) {
	for db := databases - 1; db >= 0; db-- {
		c.Do("SELECT", strconv.Itoa(db))
		for _, key := range c.Do("KEYS", "*").Sorted(1).Strings() {
			var value enginetest.Reply
			group := 0
			switch c.Do("TYPE", key).Text {
			case "string":
				value = c.Do("GET", key)
			case "list":
				value = c.Do("LRANGE", key, "0", "-1")
			case "set":
				value, group = c.Do("SMEMBERS", key), 1
			case "hash":
				value, group = c.Do("HGETALL", key), 2
			case "zset":
				value = c.Do("ZRANGE", key, "0", "-1", "WITHSCORES")
				for i := 1; i < len(value.Items); i += 2 {
					score, _ := strconv.ParseFloat(value.Items[i].Text, 64)
					value.Items[i].Text = fmt.Sprint(cmp.Or(score, 0)) // a peer may drop the sign of zero
				}
			case "stream":
				value = streamFacts(c.Do("XINFO", "STREAM", key, "FULL", "COUNT", "0"), hidden)
			}
			if group > 0 && (!strings.HasPrefix(key, "small") || slices.Contains(hidden, key)) {
				value = value.Sorted(group)
			}
			lines = append(lines, fmt.Sprintf("%d %q %s %v", db, key, c.Do("PEXPIRETIME", key).Text, value))
		}
	}
	return lines
}

// streamFacts keeps the fields of XINFO STREAM FULL that a file holds.
func streamFacts(info enginetest.Reply, hidden []string) enginetest.Reply {
	kept := strings.Fields(`length last-generated-id max-deleted-entry-id entries-added entries groups
		name last-delivered-id entries-read pending consumers seen-time active-time`)
	facts := enginetest.Reply{Type: '*'}
	for field := range slices.Chunk(info.Items, 2) {
		name, items := field[0].Text, field[1].Items
		for i, item := range items {
			if name == "groups" || name == "consumers" {
				items[i] = streamFacts(item, hidden)
			} else if name == "pending" && slices.Contains(hidden, "delivery-time") {
				item.Items[len(item.Items)-2].Text = "0"
			}
		}
		if slices.Contains(kept, name) && !slices.Contains(hidden, name) {
			facts.Items = append(facts.Items, field...)
		}
	}
	return facts
}

func expectSame(t *testing.T, got, want []string) {
	t.Helper()
	if difference := enginetest.Difference(got, want); difference != "" {
		t.Error("the data differs:" + difference)
	}
}

func newStore() *store.Store {
	s := store.New(databases, store.Unobserved{})
	s.Expiry = store.ExpiryIgnore
	return s
}

func load(t testing.TB, file []byte) (*store.Store, rdb.Contents) {
	t.Helper()
	s := newStore()
	contents, err := rdb.Load(bytes.NewReader(file), int64(len(file)), s)
	if err != nil {
		t.Fatal(err)
	}
	return s, contents
}

func eachKey(s *store.Store, visit func(db int, key *store.Ref)) {
	for db := range s.Databases() {
		for name := range s.DB(db).Keys() {
			key := s.DB(db).Peek(name)
			visit(db, &key)
		}
	}
}

// save returns a file of the store, with whatever more adds to it.
func save(s *store.Store, more func(*rdb.Encoder)) []byte {
	var file bytes.Buffer
	w, e := rdb.NewWriter(&file), new(rdb.Encoder)
	e.Spill = func() {
		_, _ = w.Write(e.Bytes)
		e.Bytes = e.Bytes[:0]
	}
	if e.Header(); more != nil {
		more(e)
	}
	eachKey(s, func(db int, key *store.Ref) {
		e.SelectDB(db)
		e.Key(key)
	})
	e.Spill()
	_ = w.Close()
	return file.Bytes()
}

// serve gives the store's keys to a new Tenon, through RESTORE.
func serve(t *testing.T, s *store.Store) *enginetest.Conn {
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	eachKey(s, func(db int, key *store.Ref) {
		c.Do("SELECT", strconv.Itoa(db))
		rdb.Dump(key, func(payload []byte) {
			c.Expect("+OK", "RESTORE", string(key.Key()), strconv.FormatInt(key.ExpireAt(), 10), string(payload), "ABSTTL")
		})
	})
	return c
}

// transfer replaces all that one server has with DUMP's payloads from another.
func transfer(from, to *enginetest.Conn) {
	to.Do("FLUSHALL")
	for db := databases - 1; db >= 0; db-- {
		from.Do("SELECT", strconv.Itoa(db))
		to.Do("SELECT", strconv.Itoa(db))
		for _, key := range from.Do("KEYS", "*").Strings() {
			at, _ := strconv.Atoi(from.Do("PEXPIRETIME", key).Text)
			to.Expect("+OK", "RESTORE", key, strconv.Itoa(max(0, at)), from.Do("DUMP", key).Text, "ABSTTL")
		}
	}
}
