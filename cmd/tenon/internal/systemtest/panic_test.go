package systemtest

import (
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/server"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/lua"
	"github.com/tenon-server/tenon/wasm"
)

// The test binary is a server with a bug when this names its folder.
const serveIn = "TENON_TEST_SERVE_IN"

func TestMain(m *testing.M) {
	if dir := os.Getenv(serveIn); dir != "" {
		log.Fatal(serveWithBug(dir, os.Args[1]))
	}
	m.Run()
}

// serveWithBug makes a few commands panic after their work, if the last argument
// starts with 666. It logs to standard output, where Go's own report does not go.
func serveWithBug(dir, port string) error {
	settings := config.Default()
	settings.Dir, settings.BusyReplyThreshold = dir, 1
	if err := settings.Set("port", port); err != nil {
		return err
	}
	s, err := server.Start(server.Options{
		Config: settings, Runtimes: []functions.Runtime{lua.New(), wasm.New()}, Logger: slog.New(slog.NewTextHandler(os.Stdout, nil)),
	})
	if err != nil {
		return err
	}
	s.Engine.Locked(func() {
		for _, name := range []string{"mset", "blmove", "client|setname"} {
			row := s.Engine.Commands.Named(name)
			run := row.Run
			row.Run = func(c *engine.Call) error {
				err := run(c)
				if err == nil && strings.HasPrefix(string(c.Args[len(c.Args)-1]), "666") {
					panic("a bug")
				}
				return err
			}
		}
		s.Engine.Logger.Info("the bug is in")
	})
	select {}
}

func TestPanicLeavesNoHalfWrite(t *testing.T) {
	faulty := []string{"MSET", "a", "half", "b", "666"}
	type conn = *enginetest.Conn
	for name, provoke := range map[string]func(t *testing.T, c, other conn){
		"command": func(_ *testing.T, c, _ conn) { c.Send(faulty...) },
		"transaction": func(_ *testing.T, c, _ conn) {
			c.SendRaw("MULTI\r\nSET c half\r\nMSET a half b 666\r\nEXEC\r\n")
		},
		"Lua's pcall": func(_ *testing.T, c, _ conn) {
			c.Send(route{"EVAL", "redis.call('SET', 'c', 'half') pcall(redis.pcall, unpack(ARGV))", "0"}.with(faulty...)...)
		},
		"nested WASM": func(t *testing.T, c, _ conn) {
			loadBanks(t, c)
			c.Send(viaLua.with(viaWASM.with(faulty...)...)...)
		},
		"during a snapshot and a compaction": func(_ *testing.T, c, _ conn) {
			c.Do("EVAL", "for i = 1, 30000 do redis.call('SET', i, i) end", "0")
			c.Do("BGSAVE")
			c.Do("BGREWRITEAOF")
			c.Send(faulty...)
		},
		"blocked command, when a pause ends": func(t *testing.T, c, other conn) {
			c.Send("BLMOVE", "list", "c", "LEFT", "LEFT", "666")
			awaitInfo(t, other, "blocked_clients", "1")
			transact(other, []string{"RPUSH", "list", "v"}, []string{"CLIENT", "PAUSE", "100"})
		},
		"command served during a long call": func(t *testing.T, c, other conn) {
			c.Send("EVAL", "redis.call('SET', 'c', 'half') while true do end", "0")
			enginetest.Eventually(t, "the script to run", func() bool { return other.Do("PING").Type == '-' })
			other.Send("CLIENT", "SETNAME", "666")
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, port := t.TempDir(), enginetest.FreePort(t)
			output, err := os.Create(filepath.Join(dir, "log"))
			if err != nil {
				t.Fatal(err)
			}
			defer output.Close()
			logged := func(pattern string) bool {
				text, _ := os.ReadFile(output.Name())
				return enginetest.Matches(pattern, string(text))
			}
			cmd := exec.Command(os.Args[0], strconv.Itoa(port))
			cmd.Env, cmd.Stdout = append(os.Environ(), serveIn+"="+dir), output
			buggy := enginetest.StartProcess(t, cmd, port)
			enginetest.Eventually(t, "the bug", func() bool { return logged("…the bug is in…") })
			c := buggy.Dial(t)
			awaitInfo(t, c, "loading", "0")
			c.Expect("+OK", "MSET", "a", "whole", "b", "whole")
			c.Expect("+OK", "SAVE")

			provoke(t, c, buggy.Dial(t))
			for reply, err := c.TryReceive(); err == nil; reply, err = c.TryReceive() {
				if reply.Type != '+' || name != "transaction" {
					t.Fatalf("got %v", reply)
				}
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !logged("…Tenon has a bug…a bug…panic_test.go…") {
				t.Errorf("the server ended with %v, and logged the stack: %v", err, logged("…panic_test.go…"))
			}
			for _, appendOnly := range []string{"yes", "no"} {
				if appendOnly == "no" { // leave only the snapshot
					if err := os.RemoveAll(filepath.Join(dir, "tenon-log")); err != nil {
						t.Fatal(err)
					}
				}
				restarted := start(t, "dir", dir, "appendonly", appendOnly)
				c := restarted.Dial(t)
				c.Expect(`["whole" "whole"]`, "MGET", "a", "b")
				c.Expect(":0", "EXISTS", "c")
				if err := restarted.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
