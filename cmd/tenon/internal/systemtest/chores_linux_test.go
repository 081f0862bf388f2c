package systemtest

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/enginetest/generate"
)

// chores are what the soak's clients do, each over and over. They keep making up
// names, so that a table which never forgets one would grow.
var chores = []struct {
	name string
	rest time.Duration
	step func(*worker)
}{
	{"commands", 25 * time.Millisecond, (*worker).mixCommands},
	{"expiring keys", 50 * time.Millisecond, (*worker).writeExpiring},
	{"transfers", 10 * time.Millisecond, (*worker).transfer},
	{"kills", 500 * time.Millisecond, (*worker).kill},
	{"new scripts", 100 * time.Millisecond, (*worker).newScripts},
	{"new modules", 20 * time.Second, (*worker).newModule},
	{"saves", 2 * time.Second, (*worker).save},
	{"messages", 50 * time.Millisecond, (*worker).publish},
	{"blocking", 50 * time.Millisecond, (*worker).block},
	{"tracking", 50 * time.Millisecond, (*worker).track},
	{"TLS", 200 * time.Millisecond, (*worker).useTLS},
	{"drops", 30 * time.Millisecond, (*worker).drop},
}

// soakDB is out of the generated commands' reach.
var soakDB = strconv.Itoa(generate.Databases)

type worker struct {
	*testing.T
	*rand.Rand
	server, tls *enginetest.Server
	certificate tls.Certificate
	conn        *enginetest.Conn
}

func (w *worker) dial() *enginetest.Conn {
	c := w.server.Dial(w)
	c.Expect("+OK", "SELECT", soakDB)
	return c
}

func (w *worker) newName() string { return strconv.FormatUint(w.Uint64(), 36) }

func (w *worker) mixCommands() {
	w.conn.Expect("+OK", "SELECT", strconv.Itoa(w.IntN(generate.Databases)))
	for range 20 {
		command, _ := generate.Command(w.Rand)
		switch name := command[0]; {
		case strings.HasPrefix(name, "FLUSH") || name == "SWAPDB": // they empty tables, which would hide a leak
		case name[0] == 'B' || strings.HasPrefix(name, "XREAD"): // it might block
			transact(w.conn, command)
		default:
			w.conn.Do(pick(w.Rand, routes).with(command...)...)
		}
	}
}

func (w *worker) writeExpiring() {
	const keys = 50
	for range keys {
		w.conn.Send("SET", w.newName(), strings.Repeat("v", w.IntN(500)), "PX", strconv.Itoa(1+w.IntN(300)))
	}
	for range keys {
		w.conn.ExpectNext("+OK")
	}
}

func (w *worker) transfer() {
	w.conn.Do(randomMove(w.Rand, pick(w.Rand, []string{"none", "none", "none", "fail", "panic"})).command()...)
	sum := 0
	for _, balance := range w.conn.Do(append([]string{"MGET"}, accounts...)...).Items {
		if !balance.Null {
			sum += number(w.T, balance.Text)
		}
	}
	if sum != 0 {
		w.Fatalf("the accounts add up to %d", sum)
	}
}

func (w *worker) kill() {
	victim := w.dial()
	defer victim.Close()
	victim.Send(randomMove(w.Rand, "spin").command()...)
	enginetest.Eventually(w, "the call to run", func() bool {
		return strings.Contains(w.conn.Do("FUNCTION", "STATS").String(), `"spin"`)
	})
	w.conn.Expect("+OK", "FUNCTION", "KILL")
	victim.ExpectNext("-ERR Script killed…")
}

func (w *worker) newScripts() {
	name := w.newName()
	w.conn.Expect(`"`+name+`"`, "EVAL", "redis.log(redis.LOG_WARNING, 'hello') return '"+name+"'", "0")
	w.conn.Expect(`"lua_bank"`, "FUNCTION", "LOAD", "REPLACE", luaBank+"redis.register_function('f"+name+"', function() return 1 end)")
	w.conn.Expect(":1", "FCALL", "f"+name, "0")
	w.conn.Do("FUNCTION", "TRACE", "wasm_do", "0", "GET", name)
}

// newModule adds a custom section, so that no cache has the module.
func (w *worker) newModule() {
	name := w.newName()
	section := string([]byte{0, byte(1 + len(name)), byte(len(name))}) + name
	w.conn.Expect(`"wasm_bank"`, "FUNCTION", "LOAD", "REPLACE", wasmBank(w.T)+section)
	w.conn.Do("FUNCTION", "DRYRUN", "wasm_do", "0", "SET", name, "v")
}

func (w *worker) save() { w.conn.Do(pick(w.Rand, []string{"BGSAVE", "BGREWRITEAOF"})) }

func (w *worker) publish() {
	subscriber, channel := w.dial(), w.newName()
	defer subscriber.Close()
	subscriber.Do(pick(w.Rand, []string{"SUBSCRIBE", "PSUBSCRIBE"}), channel)
	w.conn.Expect(":1", pick(w.Rand, routes).with("PUBLISH", channel, "news")...)
	subscriber.ExpectNext(`[…"news"]`)
}

func (w *worker) block() {
	waiter, list := w.dial(), w.newName()
	defer waiter.Close()
	waiter.Expect("*nil", "XREAD", "BLOCK", "1", "STREAMS", w.newName(), "$")
	waiter.Send("BLPOP", w.newName(), list, "0")
	w.conn.Expect(":1", pick(w.Rand, routes).with("RPUSH", list, "job")...)
	waiter.ExpectNext(`[…"job"]`)
}

func (w *worker) track() {
	cache, key := w.dial(), w.newName()
	defer cache.Close()
	cache.Do("HELLO", "3")
	cache.Expect("+OK", pick(w.Rand, []route{{"CLIENT", "TRACKING", "ON"}, {"CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", key}})...)
	cache.Expect("_", "GET", key)
	w.conn.Expect("+OK", "SET", key, "v", "PX", "100")
	cache.ExpectNext(`>["invalidate" ["` + key + `"]]`)
}

func (w *worker) useTLS() {
	roots := x509.NewCertPool()
	roots.AddCert(w.certificate.Leaf)
	client := redis.NewClient(&redis.Options{Addr: w.tls.Addr, ReadTimeout: time.Minute, DialTimeout: time.Minute,
		TLSConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{w.certificate}}})
	defer client.Close()
	if err := client.FCall(w.Context(), "wasm_do", nil, "ECHO", strings.Repeat("e", w.IntN(100_000))).Err(); err != nil {
		w.Error(err)
	}
	unfinished := w.tls.Dial(w)
	unfinished.SendRaw("\x16\x03\x01")
	unfinished.Close()
}

// drop leaves in the middle of something, politely or with a reset.
func (w *worker) drop() {
	c := w.dial()
	defer c.Close()
	c.SendRaw(fmt.Sprintf(pick(w.Rand, []string{
		"*3\r\n$3\r\nSET\r\n$100000\r\n%s",
		"WATCH %[1]s\r\nMULTI\r\nSET %[1]s v\r\n",
		"BLPOP %s 0\r\nPING\r\n",
		"XREAD BLOCK 0 STREAMS %s $\r\n",
		"PSUBSCRIBE %s*\r\n",
		"MONITOR\r\nECHO %s\r\n",
		"AUTH %s wrong\r\n",
		"*1\r\n%s\r\n",
		"EVAL \"return ARGV[1]:rep(100000)\" 0 %s\r\n",
		"MULTI\r\nFUNCTION LOAD \"#!lua name=%s\\nredis.register_function('f', function() end)\"\r\n",
	}), w.newName()))
	time.Sleep(time.Duration(w.IntN(2000)) * time.Microsecond)
	if w.IntN(2) == 0 {
		_ = c.Conn.(*net.TCPConn).SetLinger(0) // the server may have closed it already
	}
}
