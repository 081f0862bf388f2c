package functions

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
)

// What a Log keeps, at most.
const (
	maxLogLines = 4096
	maxLogBytes = 1 << 20
)

// The attributes of the records that Call.Log writes.
const (
	libraryKey  = "library"
	functionKey = "function"
	textKey     = "text"
)

// Line is something that a script or function logged.
type Line struct {
	At    time.Time
	Level slog.Level
	// Library is empty for a script, and Function while a library loads.
	Library, Function string
	Text              string
}

func (l *Line) size() int { return len(l.Library) + len(l.Function) + len(l.Text) }

// Log keeps the latest lines that calls have logged, of every level. It holds
// nothing for a reader, who keeps a cursor, so a slow one only misses lines.
//
// It is a slog.Handler for the logger of a Runner or Loader, and is safe for
// concurrent use.
type Log struct {
	mu    sync.Mutex
	lines []Line
	bytes int
	// A cursor is the number of the next line to read. Lines are numbered from
	// the time of the start, so the cursor of an earlier server precedes them all.
	origin, oldest int64
}

var _ slog.Handler = (*Log)(nil)

// NewLog returns an empty Log.
func NewLog() *Log {
	origin := time.Now().UnixMicro()
	return &Log{origin: origin, oldest: origin}
}

// Read returns the lines from cursor on, how many more are no longer kept, and
// the cursor to continue from. The cursor 0 is the beginning.
func (l *Log) Read(cursor int64) (lines []Line, missed, next int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	next = l.oldest + int64(len(l.lines))
	if cursor < l.origin || cursor > next {
		cursor = l.origin
	}
	return slices.Clone(l.lines[max(cursor-l.oldest, 0):]), max(l.oldest-cursor, 0), next
}

// Handle implements slog.Handler.
func (l *Log) Handle(_ context.Context, record slog.Record) error {
	line := Line{At: record.Time, Level: record.Level}
	for attr := range record.Attrs {
		switch attr.Key {
		case libraryKey:
			line.Library = attr.Value.String()
		case functionKey:
			line.Function = attr.Value.String()
		case textKey:
			line.Text = strings.Clone(attr.Value.String()) // it may be part of something large
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines, l.bytes = append(l.lines, line), l.bytes+line.size()
	for len(l.lines) > maxLogLines || l.bytes > maxLogBytes {
		l.bytes -= l.lines[0].size()
		l.lines[0], l.lines = Line{}, l.lines[1:]
		l.oldest++
	}
	return nil
}

// Enabled implements slog.Handler.
func (*Log) Enabled(context.Context, slog.Level) bool { return true }

// WithAttrs implements slog.Handler. A Line has no room for them.
func (l *Log) WithAttrs([]slog.Attr) slog.Handler { return l }

// WithGroup implements slog.Handler. A Line has no groups.
func (l *Log) WithGroup(string) slog.Handler { return l }
