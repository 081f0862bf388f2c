package functions

import (
	"log/slog"
	"strconv"
	"strings"
	"testing"
)

func TestAFollowerSeesOrMissesEachLineOnce(t *testing.T) {
	const total = 10 * maxLogLines
	log := NewLog()
	go func() {
		for i := range total {
			slog.New(log).Debug("", textKey, strconv.Itoa(i))
		}
	}()
	for next, cursor := 0, int64(0); next < total; {
		lines, missed, after := log.Read(cursor)
		if len(lines) > maxLogLines {
			t.Fatalf("%d lines are kept", len(lines))
		}
		next, cursor = next+int(missed), after
		for _, line := range lines {
			if line.Text != strconv.Itoa(next) {
				t.Fatalf("got line %s, want %d", line.Text, next)
			}
			next++
		}
	}
}

func TestLongLinesAreBoundedByTheirSize(t *testing.T) {
	log := NewLog()
	for range 10 {
		slog.New(log).Info("", textKey, strings.Repeat("x", maxLogBytes/4))
	}
	_, _, end := log.Read(0)
	for _, cursor := range []int64{0, log.origin - 1, end + 1} { // the last two are another server's
		if lines, missed, _ := log.Read(cursor); len(lines) != 4 || missed != 6 {
			t.Errorf("from %d: %d lines are kept and %d missed", cursor, len(lines), missed)
		}
	}
}
