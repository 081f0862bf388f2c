package engine

// Log receives the writes, and replies wait for it. A client must not hear of a write,
// its own or another's, that a crash could still take back.
type Log interface {
	// Commit takes all the records of one top-level command. It must copy what it keeps.
	Commit(records []Record)
	// Flush writes the records that have been committed, and sees to it that
	// Release is called for them. It is called under the engine's lock.
	Flush()
}

// durability is how far the log has got, counted in commits.
type durability struct {
	log                          Log
	committed, flushed, released uint64
	awaited                      uint64 // the last commit that was not replayed: those are safe elsewhere
	refusal                      error  // why writes are refused
	farBehind                    bool
	held                         []*Session
}

// hold is the part of a session's output that waits for the log.
type hold struct {
	bytes     int    // 0 if nothing is held
	until     uint64 // the commit that it waits for
	lastWrite uint64 // the session's own last commit
	listed    bool   // it is in durability.held
}

// SetLog starts logging, or stops it if log is nil. No command may be running.
func (e *Engine) SetLog(log Log) {
	if e.durability.log = log; log == nil {
		e.Release(e.durability.committed)
	}
}

// Commits counts the commits that logs have been given.
func (e *Engine) Commits() uint64 { return e.durability.committed }

// Release lets out the replies that waited for the first n commits.
func (e *Engine) Release(n uint64) {
	e.durability.released = max(e.durability.released, n)
	e.wakeHeld()
}

// Refusal returns why writes are refused, or nil.
func (e *Engine) Refusal() error { return e.durability.refusal }

// RefuseWrites makes new writes fail with err, or lets them in again if it is nil.
// Meanwhile, only the replies to writes wait for the log.
func (e *Engine) RefuseWrites(err error) {
	e.durability.refusal = err
	e.wakeHeld()
}

// SetLogFarBehind says whether the log will release nothing for a long time. Meanwhile,
// only the replies to writes wait for it.
func (e *Engine) SetLogFarBehind(behind bool) { e.durability.farBehind = behind }

func (e *Engine) wakeHeld() {
	d := &e.durability
	for _, s := range d.held {
		s.hold.listed = false
		s.Wake()
	}
	clear(d.held)
	d.held = d.held[:0]
}

// commit logs records. A read that only came upon an expired key is no write of actor's.
func (d *durability) commit(actor *Session, records []Record, wrote bool) {
	d.log.Commit(records)
	d.committed++
	if actor == nil || !actor.Replayed() {
		d.awaited = d.committed
	}
	if actor != nil && wrote {
		actor.hold.lastWrite = d.committed
	}
}

func (d *durability) flush() {
	if d.flushed < d.committed && d.log != nil {
		d.flushed = d.committed
		d.log.Flush()
	}
}

// sendable returns how much of the session's output may leave now.
//
// New output is not sent from the exchange that made it. The session is woken
// instead, which the transport gets to after all the connections that are ready.
// The first to be woken flushes the log, once for all of them.
func (s *Session) sendable(hadInput bool) int {
	d, h := &s.engine.durability, &s.hold
	if len(s.out.Bytes) == 0 {
		return 0
	}
	if !hadInput {
		d.flush()
	}
	if d.released >= d.awaited || (d.refusal != nil || d.farBehind) && h.lastWrite <= d.released {
		h.bytes, h.until = 0, 0
		return len(s.out.Bytes)
	}
	// A mark is not moved until it is reached, so steady traffic cannot starve it.
	n := 0
	if h.until <= d.released {
		n, h.bytes, h.until = h.bytes, len(s.out.Bytes)-h.bytes, d.awaited
	}
	switch {
	case n == len(s.out.Bytes):
		h.until = 0
	case d.flushed < d.committed:
		s.Wake()
	case !h.listed:
		h.listed = true
		d.held = append(d.held, s)
	}
	return n
}
