// Package slowlog keeps the most recent slow commands.
package slowlog

import (
	"fmt"
	"time"
)

// What is kept of a command, as in Redis.
const (
	maxArgs     = 32
	maxArgBytes = 128
)

// Entry is one slow command.
type Entry struct {
	ID         int64
	At         time.Time
	Took       time.Duration
	Args       []string
	ClientAddr string
	ClientName string
}

// Log holds entries, oldest first. The zero value is empty and ready.
type Log struct {
	Entries []Entry
	nextID  int64
}

// Add records entry with an abridged copy of args, and keeps the newest limit entries.
func (l *Log) Add(entry Entry, args [][]byte, limit int) {
	entry.ID = l.nextID
	l.nextID++
	for i, arg := range args {
		if i == maxArgs-1 && len(args) > maxArgs {
			entry.Args = append(entry.Args, fmt.Sprintf("... (%d more arguments)", len(args)-i))
			break
		}
		if len(arg) > maxArgBytes {
			arg = fmt.Appendf(nil, "%s... (%d more bytes)", arg[:maxArgBytes], len(arg)-maxArgBytes)
		}
		entry.Args = append(entry.Args, string(arg))
	}
	l.Entries = append(l.Entries, entry)
	l.Entries = l.Entries[max(0, len(l.Entries)-limit):]
}
