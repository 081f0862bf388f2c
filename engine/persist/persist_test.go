package persist_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/persist"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
)

// site is a folder in which servers come and go.
type site struct {
	t        *testing.T
	dir      string
	openFile persist.OpenFunc
	server   *enginetest.Server
}

func newSite(t *testing.T) *site { return &site{t: t, dir: t.TempDir()} }

// tryRestart stops the server, with no snapshot, and starts one with the given
// settings' names and values.
func (s *site) tryRestart(settings ...string) (err error) {
	s.stop()
	options := enginetest.Options{Runtimes: []functions.Runtime{lua.New()}, Settings: map[string]string{"dir": s.dir}, OpenFile: s.openFile}
	for i := 0; i < len(settings); i += 2 {
		options.Settings[settings[i]] = settings[i+1]
	}
	s.server, err = enginetest.TryStart(s.t, options)
	return err
}

func (s *site) restart(settings ...string) *enginetest.Conn {
	s.t.Helper()
	if err := s.tryRestart(settings...); err != nil {
		s.t.Fatal(err)
	}
	return s.server.Dial(s.t)
}

func (s *site) stop() {
	if s.server != nil {
		_ = s.server.Close()
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

// edit changes a file of the stopped server's.
func (s *site) edit(name string, change func([]byte) []byte) {
	s.t.Helper()
	s.stop()
	data, err := os.ReadFile(s.path(name))
	if err == nil {
		err = os.WriteFile(s.path(name), change(data), 0o600)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) check(repair bool) error {
	settings := config.Default()
	settings.Dir = s.dir
	return persist.Check(&settings, repair, io.Discard)
}

func awaitInfo(t *testing.T, c *enginetest.Conn, field, want string) {
	t.Helper()
	enginetest.Eventually(t, field+" to be "+want, func() bool { return c.Info(field) == want })
}

func expectError(t *testing.T, err error, pattern string) {
	t.Helper()
	if err == nil || !enginetest.Matches(pattern, err.Error()) {
		t.Errorf("\n got: %v\nwant: %s", err, pattern)
	}
}

const (
	firstJournal = "tenon-log/000001.journal"
	library      = "#!lua name=lib\nredis.register_function{function_name='f', flags={'atomic'}, callback=function() return 7 end}"
)

func TestWritesAndLibrariesSurvive(t *testing.T) {
	s := newSite(t)
	for _, last := range []string{"PING", "BGREWRITEAOF"} {
		c := s.restart()
		c.Do("FLUSHALL")
		c.Do("FUNCTION", "LOAD", "REPLACE", library)
		c.Do("SET", "lasting", "v", "EX", "1000")
		c.Do("EVAL", "redis.call('SELECT', 3) redis.call('SET', 'k', 'v') redis.set_repl(redis.REPL_NONE) redis.call('SET', 'local', 1)", "0")
		c.Do("SELECT", "3")
		c.Do("RENAME", "local", "k") // so the log needs the write that was kept from replicas
		c.Do(last)
		awaitInfo(t, c, "aof_rewrite_in_progress", "0")

		c = s.restart()
		c.Expect(":7", "FCALL", "f", "0")
		c.Expect(":1", "PERSIST", "lasting") // in database 0, though the journal ended in 3
		c = s.restart()
		c.Expect(":-1", "TTL", "lasting")
		c.Do("SELECT", "3")
		c.Expect(`["k"]`, "KEYS", "*")
	}
}

// A replay must see each key as the command first did, however much later it is.
func TestReplayDoesNotExpireKeys(t *testing.T) {
	s := newSite(t)
	c := s.restart()
	c.Do("EVAL", "redis.call('SET', 'kept', 1, 'PX', 1) redis.call('PERSIST', 'kept') redis.call('SET', 'gone', 1, 'PX', 1) redis.call('INCR', 'gone')", "0")
	c = s.restart()
	enginetest.Eventually(t, "the key to expire", func() bool { return c.Do("MGET", "kept", "gone").String() == `["1" nil]` })
}

func TestTornTailIsCutOff(t *testing.T) {
	for name, tear := range map[string]func([]byte) []byte{
		"in a record": func(data []byte) []byte { return data[:len(data)-3] },
		"in a frame": func(data []byte) []byte {
			return data[:strings.LastIndex(string(data), "*3\r\n$3\r\nSET\r\n$1\r\nb")-5]
		},
		"zeros": func(data []byte) []byte { return append(data[:len(data)-3], make([]byte, 4096)...) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			c := s.restart()
			c.Do("SET", "a", "1")
			c.Do("EVAL", "redis.call('SET', 'b', 2) redis.call('SET', 'c', 3)", "0")
			s.edit(firstJournal, tear)
			if err := s.check(false); err != nil {
				t.Error(err)
			}
			s.restart().Expect("+OK", "SET", "d", "4")
			s.restart().Expect(`["1" nil nil "4"]`, "MGET", "a", "b", "c", "d")
		})
	}
}

func TestDamageStopsStartUpUntilRepaired(t *testing.T) {
	for name, at := range map[string]int{"length": -16, "record": 10} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			c := s.restart()
			for _, key := range []string{"a", "b", "c"} {
				c.Do("SET", key, "1")
			}
			var damaged []byte
			s.edit(firstJournal, func(data []byte) []byte {
				data[strings.Index(string(data), "*3\r\n$3\r\nSET\r\n$1\r\nb")+at] ^= 0x40
				damaged = data
				return data
			})
			expectError(t, s.tryRestart(), "…000001.journal: at offset 65, …tenon check --repair…")
			expectError(t, s.check(false), "…at offset 65…would keep the 1 records…")
			if err := s.check(true); err != nil {
				t.Fatal(err)
			}
			s.restart().Expect(`["1" nil nil]`, "MGET", "a", "b", "c")
			if original, err := os.ReadFile(s.path("000001.journal.damaged")); err != nil || string(original) != string(damaged) {
				t.Errorf("the original was not kept: %v", err)
			}
		})
	}
}

func TestMissingOrDamagedBaseStopsStartUp(t *testing.T) {
	s := newSite(t)
	s.restart().Do("SET", "a", "1")
	s.edit("tenon-log/000001.base.rdb", func(data []byte) []byte { return data[:len(data)-10] })
	expectError(t, s.tryRestart(), "…000001.base.rdb: …")
	if err := os.Remove(s.path("tenon-log/000001.base.rdb")); err != nil {
		t.Fatal(err)
	}
	expectError(t, s.tryRestart(), "…000001.journal …missing…")
}

func TestJournalThatIsMissingOrShortStopsStartUp(t *testing.T) {
	s, d := newFaultySite(t)
	d.suffix = ".tmp"
	c := s.restart()
	c.Do("SET", "a", "1")
	c.Do("SET", "b", "2")
	d.failing.Store(true)
	c.Do("BGREWRITEAOF")
	c.Do("SET", "c", "3")
	awaitInfo(t, c, "aof_last_bgrewrite_status", "err")
	s.restart().Expect(`["1" "2" "3"]`, "MGET", "a", "b", "c")

	s.edit(firstJournal, func(data []byte) []byte { return data[:65] })
	expectError(t, s.tryRestart(), "…000001.journal: at offset 65, the file ends, though …")
	if err := s.check(true); err != nil {
		t.Fatal(err)
	}
	s.restart().Expect(`["1" nil nil]`, "MGET", "a", "b", "c")

	s.stop()
	if err := os.Remove(s.path(firstJournal)); err != nil {
		t.Fatal(err)
	}
	expectError(t, s.tryRestart(), "…000001.journal: …the file is missing…")
	if err := s.check(true); err != nil {
		t.Fatal(err)
	}
	s.restart().Expect(":0", "DBSIZE")
}

func TestAnotherServersDumpIsNeverIgnored(t *testing.T) {
	// An empty RDB, with no checksum.
	place := func(s *site, padding string) {
		s.stop()
		file := "REDIS0011\xfa\x01n\x01" + padding + "\xff" + strings.Repeat("\x00", 8)
		if err := os.WriteFile(s.path("dump.rdb"), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := newSite(t)
	place(s, "a")
	s.restart().Do("SET", "k", "v")
	s.restart().Expect(`"v"`, "GET", "k") // the log knows that file
	place(s, "a\xfa\x01n\x01b")
	expectError(t, s.tryRestart(), "…dump.rdb was not written by this server…")
}

func TestLogThatAppearedLaterIsLeftAlone(t *testing.T) {
	s := newSite(t)
	c := s.restart("appendonly", "no", "save", "")
	other := &site{t: t, dir: s.dir}
	other.restart().Do("SET", "k", "v")
	other.stop()
	// A job that fails at once answers its client in the middle of that client's turn.
	c.SendRaw("CONFIG SET script-time-limit 20 busy-reply-threshold 1\r\nSAVE\r\nEVAL 'while true do end' 0\r\n")
	for _, want := range []string{"+OK", "-ERR …another server has since made the log…", "-ERR Script killed…"} {
		c.ExpectNext(want)
	}
	s.restart().Expect(`"v"`, "GET", "k")
}

func TestTwoServersCannotShareAFolder(t *testing.T) {
	s := newSite(t)
	s.restart()
	second := &site{t: t, dir: s.dir}
	expectError(t, second.tryRestart(), "another server is using the folder …")
	expectError(t, s.check(true), "another server is using the folder …")
}

func TestTurningTheLogOnAndOff(t *testing.T) {
	s := newSite(t)
	n := 0
	advance := func(c *enginetest.Conn) {
		t.Helper()
		n++
		c.Expect(":"+strconv.Itoa(n), "INCR", "n")
	}
	advance(s.restart())
	c := s.restart("appendonly", "no") // the log is loaded all the same
	advance(c)
	c.Expect("+OK", "SAVE")
	advance(s.restart()) // the old log does not come back
	advance(s.restart()) // nor does the old snapshot

	c = s.restart()
	advance(c)
	c.Expect("+OK", "CONFIG", "SET", "appendonly", "no")
	c = s.restart("appendonly", "no")
	advance(c)
	c.Expect("+OK", "CONFIG", "SET", "appendonly", "yes")
	advance(c)

	c = s.restart()
	c.Do("MULTI")
	c.Do("CONFIG", "SET", "appendonly", "no")
	c.Do("EXEC")
	advance(c)
	c.Expect("+OK", "CONFIG", "SET", "appendonly", "yes")
	advance(c)
	advance(s.restart())
}

func TestDumpFilePutInAnUnusedFolderIsLoaded(t *testing.T) {
	source, s := newSite(t), newSite(t)
	c := source.restart()
	c.Do("SET", "k", "v")
	c.Expect("+OK", "SAVE")
	s.restart()
	s.stop()
	if err := os.Rename(source.path("dump.rdb"), s.path("dump.rdb")); err != nil {
		t.Fatal(err)
	}
	c = s.restart()
	c.Expect(`"v"`, "GET", "k")

	// Once the log has been used it is the truth, even when it is empty.
	c.Do("FLUSHALL")
	c.Do("BGREWRITEAOF")
	awaitInfo(t, c, "aof_rewrites", "1")
	s.restart().Expect(":0", "DBSIZE")
}

func TestLogIsCompactedByItself(t *testing.T) {
	s := newSite(t)
	c := s.restart("auto-aof-rewrite-min-size", "10kb")
	c.Do("EVAL", "for i = 1, 1000 do redis.call('INCR', 'n') end", "0")
	awaitInfo(t, c, "aof_rewrites", "1")
	if files, _ := filepath.Glob(s.path("tenon-log/*")); len(files) != 2 || len(c.Info("aof_current_size")) > 3 {
		t.Errorf("the log has %s bytes, in %v", c.Info("aof_current_size"), files)
	}
	s.restart().Expect(`"1000"`, "GET", "n")
}

func TestSaveRulesAndShutdown(t *testing.T) {
	s := newSite(t)
	c := s.restart("appendonly", "no", "save", "1 2")
	c.Do("MSET", "a", "1", "b", "1")
	awaitInfo(t, c, "rdb_saves", "1")
	c.Expect(":1…", "LASTSAVE")

	for _, test := range []struct{ rules, option, want string }{
		{"3600 1", "NOSAVE", `"1"`}, {"", "NOW", `"1"`}, {"3600 1", "NOW", `"2"`}, {"", "SAVE", `"3"`},
	} {
		c = s.restart("appendonly", "no", "save", test.rules)
		c.Do("INCR", "a")
		caller := s.server.Dial(t)
		caller.Send("EVAL", "redis.call('SET', 'a', 'half done') while true do end", "0")
		enginetest.Eventually(t, "the call to start", func() bool { return !c.Do("FUNCTION", "STATS").Items[1].Null })
		c.Send("SHUTDOWN", test.option)
		<-s.server.Engine.Done()
		s.restart("appendonly", "no").Expect(test.want, "GET", "a")
	}
}

// A huge value is saved over many steps, as it was when the snapshot began.
func TestSnapshotOfHugeValuesThatChange(t *testing.T) {
	s := newSite(t)
	c := s.restart("appendonly", "no")
	c.Expect("nil", "EVAL", `for i = 1, 100000 do
		for _, key in ipairs{'changed', 'renamed', 'deleted'} do redis.call('HSET', key, i, 'old') end
	end`, "0")
	c.Do("SETRANGE", "string", "20000000", "old")
	c.Do("BGSAVE")
	c.Do("RENAME", "renamed", "other")
	c.Do("DEL", "deleted")
	for i := 1; c.Info("rdb_bgsave_in_progress") == "1"; i++ {
		c.Do("HDEL", []string{"changed", "other"}[i%2], strconv.Itoa(i))
		if i > 3 {
			c.Do("SETRANGE", "string", "20000000", "new")
		}
	}
	c = s.restart("appendonly", "no")
	for _, key := range []string{"changed", "renamed", "deleted"} {
		c.Expect(":100000", "HLEN", key)
	}
	c.Expect(`"old"`, "GETRANGE", "string", "20000000", "-1")
	c.Expect(":4", "DBSIZE")
}
