package acl

import (
	"slices"
	"strings"
	"time"
)

// Event is a refusal, as ACL LOG tells one from another.
type Event struct {
	Verdict
	User string
	// Context is "toplevel", "multi" or "lua".
	Context string
}

// Entry is one or more like events.
type Entry struct {
	Event
	ID, Count        int64
	Created, Updated time.Time
	Client           string
}

// Log holds the latest refusals, newest first. The zero value is empty and ready.
type Log struct {
	Entries []Entry
	// Denied counts all the refusals there have been, by reason.
	Denied [DeniedLogin + 1]int64
	nextID int64
}

// Add records an event, and keeps at most limit entries. One that repeats a recent
// entry only counts there.
func (l *Log) Add(event Event, client string, now time.Time, limit int) {
	const recent, window, longest = 10, time.Minute, 256
	l.Denied[event.Reason]++
	// Anybody can cause an entry, with a name of any length.
	event.User = strings.Clone(event.User[:min(len(event.User), longest)])
	event.Object = strings.Clone(event.Object[:min(len(event.Object), longest)])

	entry := Entry{Event: event, ID: l.nextID, Created: now}
	if at := slices.IndexFunc(l.Entries[:min(len(l.Entries), recent)], func(e Entry) bool {
		return e.Event == event && now.Sub(e.Updated) < window
	}); at >= 0 {
		entry = l.Entries[at]
		l.Entries = slices.Delete(l.Entries, at, at+1)
	} else {
		l.nextID++
	}
	entry.Count, entry.Updated, entry.Client = entry.Count+1, now, client
	l.Entries = slices.Insert(l.Entries, 0, entry)
	l.Entries = l.Entries[:min(len(l.Entries), limit)]
}
