package persist_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

// Each folder in testdata was written by a release, from the commands in its file
// "commands". Its files must never be written again: they are what users have.
func TestReleasedFormatsOpen(t *testing.T) {
	releases, err := filepath.Glob("testdata/format-*")
	if err != nil || len(releases) == 0 {
		t.Fatal("there are no files of a release")
	}
	for _, release := range releases {
		commands, err := os.ReadFile(filepath.Join(release, "commands"))
		if err != nil {
			t.Fatal(err)
		}
		c := newSite(t).restart("appendonly", "no")
		for command := range strings.Lines(string(commands)) {
			if reply := c.Do(enginetest.Words(t, command)...); reply.Type == '-' {
				t.Fatalf("%s: %v", command, reply)
			}
		}
		want := c.Dump(2, enginetest.Portable)

		for _, removed := range []string{"dump.rdb", "tenon-log"} {
			s := newSite(t)
			if err := errors.Join(os.CopyFS(s.dir, os.DirFS(release)), os.RemoveAll(s.path(removed))); err != nil {
				t.Fatal(err)
			}
			c := s.restart()
			if difference := enginetest.Difference(c.Dump(2, enginetest.Portable), want); difference != "" {
				t.Errorf("%s without %s:%s", release, removed, difference)
			}
			c.Expect(":4102444800000", "PEXPIRETIME", "expiring")
			c.Expect(":1", "FCALL", "portable", "0")
			c.Expect(":2", "FCALL", "atomic", "0")
		}
	}
}
