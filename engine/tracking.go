package engine

import (
	"maps"
	"slices"

	"github.com/tenon-server/tenon/engine/resp"
)

// Tracking is what CLIENT TRACKING asks for.
type Tracking struct {
	// Redirect is the ID of the client that gets the messages, or 0 for this one.
	Redirect int64
	// Broadcast reports every key with one of Prefixes, whether it was read or not.
	Broadcast bool
	Prefixes  []string
	// With OptIn a read is tracked only after CLIENT CACHING; with OptOut, unless after it.
	OptIn, OptOut bool
	// NoLoop leaves out the session's own changes.
	NoLoop bool

	// Caching is set by CLIENT CACHING, for the next command or transaction.
	Caching bool
	// RedirectBroken is set once the other client is found to be gone.
	RedirectBroken bool
}

// tracker is a session that has tracking on.
type tracker struct {
	Tracking
	changed map[string][]string // by prefix, the keys to broadcast at commit
}

// tracking is who has cached what. As in Redis it names keys without their database.
type tracking struct {
	clients int
	// readers holds IDs, not sessions, so that a client can go without a search.
	readers      map[string][]int64
	items        int // the IDs in readers
	broadcasters []*Session
	due          []*Session // the broadcasters that have changed keys
}

// Tracking returns the session's options, which the caller may change, or nil if
// tracking is off.
func (s *Session) Tracking() *Tracking {
	if s.tracker == nil {
		return nil
	}
	return &s.tracker.Tracking
}

// StartTracking turns tracking on, or replaces its options.
func (s *Session) StartTracking(options Tracking) {
	t := &s.engine.tracking
	if s.tracker == nil {
		t.clients++
		if options.Broadcast {
			t.broadcasters = append(t.broadcasters, s)
		}
	}
	s.tracker = &tracker{Tracking: options}
}

// StopTracking turns tracking off.
func (s *Session) StopTracking() {
	t := &s.engine.tracking
	if s.tracker == nil {
		return
	}
	if s.tracker.Broadcast {
		t.broadcasters = slices.DeleteFunc(t.broadcasters, func(other *Session) bool { return other == s })
	}
	s.tracker = nil
	if t.clients--; t.clients == 0 {
		t.readers, t.items = nil, 0
	}
}

// track remembers the keys that a command has read.
func (e *Engine) track(c *Call) {
	s, t := c.Session, &e.tracking
	options := &s.tracker.Tracking
	wanted := !options.Broadcast && (!options.OptIn || options.Caching) && (!options.OptOut || !options.Caching)
	if c.Origin == FromClient && c.Command.FullName != "client|caching" && c.Command.Name != "multi" {
		options.Caching = false
	}
	// A script's own keys are tracked as it reads them.
	if !wanted || !c.Command.Flags.Has(ReadOnly) || c.Command.Flags.Has(Script) {
		return
	}
	if t.readers == nil {
		t.readers = map[string][]int64{}
	}
	for key := range c.Command.Keys.In(c.Args) {
		ids := t.readers[string(key)]
		if _, found := slices.BinarySearch(ids, s.ID); found {
			continue
		}
		t.items -= len(ids)
		if len(ids) == cap(ids) { // before growing, forget the clients that have gone
			ids = slices.DeleteFunc(ids, func(id int64) bool { return e.sessions[id] == nil })
		}
		at, _ := slices.BinarySearch(ids, s.ID)
		t.readers[string(key)] = slices.Insert(ids, at, s.ID)
		t.items += len(ids) + 1
	}
}

// invalidate tells those who may have cached key that actor, or the engine, changed it.
func (e *Engine) invalidate(key []byte, actor *Session) {
	t := &e.tracking
	for _, s := range t.broadcasters {
		for _, prefix := range s.tracker.Prefixes {
			if string(key[:min(len(key), len(prefix))]) != prefix || s == actor && s.tracker.NoLoop {
				continue
			}
			if s.tracker.changed == nil {
				t.due, s.tracker.changed = append(t.due, s), map[string][]string{}
			}
			s.tracker.changed[prefix] = append(s.tracker.changed[prefix], string(key))
		}
	}
	e.invalidateReaders(key, actor)
}

func (e *Engine) invalidateReaders(key []byte, actor *Session) {
	ids := e.tracking.readers[string(key)]
	if ids == nil {
		return
	}
	delete(e.tracking.readers, string(key))
	e.tracking.items -= len(ids)
	for _, id := range ids {
		s := e.sessions[id]
		if s != nil && s.tracker != nil && !s.tracker.Broadcast && (s != actor || !s.tracker.NoLoop) {
			e.sendInvalidation(s, []string{string(key)})
		}
	}
}

// invalidateAll tells every tracking client to empty its cache.
func (e *Engine) invalidateAll() {
	e.tracking.readers, e.tracking.items = nil, 0
	for _, s := range e.sessions {
		if s.tracker != nil {
			e.sendInvalidation(s, nil)
		}
	}
}

// commitTracking sends each broadcaster the keys that a command changed, in one
// message for each prefix, and keeps the table of readers within its limit.
func (e *Engine) commitTracking() {
	t := &e.tracking
	for _, s := range t.due {
		for _, prefix := range slices.Sorted(maps.Keys(s.tracker.changed)) {
			keys := s.tracker.changed[prefix]
			slices.Sort(keys)
			e.sendInvalidation(s, slices.Compact(keys))
		}
		s.tracker.changed = nil
	}
	t.due = nil
	if limit := e.Config.TrackingTableMaxKeys; limit > 0 && len(t.readers) > limit {
		for key := range t.readers {
			if e.invalidateReaders([]byte(key), nil); len(t.readers) <= limit {
				break
			}
		}
	}
}

// sendInvalidation sends keys, or, if that is nil, word that all keys changed.
func (e *Engine) sendInvalidation(s *Session, keys []string) {
	to := s
	if id := s.tracker.Redirect; id != 0 {
		if to = e.sessions[id]; to == nil || to.closing {
			s.tracker.RedirectBroken = true
			if s.Protocol() == resp.RESP3 {
				s.push(func(out *resp.Buffer) {
					out.Push(2)
					out.BulkString("tracking-redir-broken")
					out.Int(id)
				})
			}
			return
		}
	}
	if to.Protocol() == resp.RESP2 && (to == s || !to.subscribed) {
		return // RESP2 has no way to carry it
	}
	to.push(func(out *resp.Buffer) {
		if out.Protocol() == resp.RESP3 {
			out.Push(2)
			out.BulkString("invalidate")
		} else {
			out.Push(3)
			out.BulkString("message")
			out.BulkString("__redis__:invalidate")
		}
		if keys == nil {
			out.Null()
			return
		}
		out.Array(len(keys))
		for _, key := range keys {
			out.BulkString(key)
		}
	})
}

// TrackingTotals counts what is tracked, for INFO.
type TrackingTotals struct{ Clients, Keys, Items, Prefixes int }

// TrackingTotals returns the counts.
func (e *Engine) TrackingTotals() TrackingTotals {
	t := &e.tracking
	prefixes := map[string]bool{}
	for _, s := range t.broadcasters {
		for _, prefix := range s.tracker.Prefixes {
			prefixes[prefix] = true
		}
	}
	return TrackingTotals{t.clients, len(t.readers), t.items, len(prefixes)}
}
