package vm

const (
	// allowance is how many bytes may be allocated between looks at the limit.
	allowance = 64 << 10
	// recountAfter is how many bytes a small library allocates between censuses.
	recountAfter = 4 << 20
)

// account tracks a call's memory. Go's collector cannot say whose garbage is
// whose, so every allocation is added up, and only when that sum would pass the
// limit does a census find how much of it the script can still reach.
type account struct {
	budget    int // what is left of the allowance
	allocated int // before this allowance
	counted   int // the total at the last census
	live      int // what that census found
	fresh     int // what the open realms' earlier calls allocated since theirs
	pinned    int // the total at Pin, or -1
	lent      int // what is charged to the meter
}

func (a *account) total() int { return a.allocated + allowance - a.budget }

// uncounted returns the bytes that were allocated since the last census.
func (a *account) uncounted() int { return a.total() - a.counted + a.fresh }

// Estimate returns a bound on the memory that the call holds.
func (a *account) Estimate() int { return a.live + a.uncounted() }

// Reserve counts n bytes that are about to be allocated, or stops the call.
func (m *Machine) Reserve(n int) {
	if m.budget -= n; m.budget < 0 {
		m.renew(n)
	}
}

func (m *Machine) renew(pending int) {
	if m.paused {
		return
	}
	m.allocated, m.budget = m.total(), allowance
	if m.allocated > arenaLimit && m.arena != noArena {
		m.arena.emptyPools()
		m.arena = noArena
	}
	m.checkMemory(pending)
	m.Work(allowance)
}

// Pin keeps all that is allocated until Unpin counted as live. It is for a value
// that Go code is building, and that no register holds yet.
func (m *Machine) Pin() {
	if m.pinned < 0 {
		m.pinned = m.total()
	}
}

// Unpin ends Pin.
func (m *Machine) Unpin() { m.pinned = -1 }

// Affords reports whether n more bytes could be pinned without passing the limit.
func (m *Machine) Affords(n int) bool {
	size := m.total() - m.pinned + n
	return size < allowance || size <= m.headroom()
}

// Allow counts the work of copying n bytes to the reply, which the meter counts
// only afterwards, and stops the call if they cannot fit.
func (m *Machine) Allow(n int) {
	if m.Work(n); n > allowance && n > m.headroom() {
		m.Exhaust()
	}
}

// Exhaust stops the call for lack of memory.
func (m *Machine) Exhaust() {
	_ = m.meter.Charge(max(m.meter.Headroom(), 0) + 1)
	panic(ErrStopped)
}

func (m *Machine) headroom() int { return m.meter.Headroom() + m.lent }

// checkMemory stops the call if it holds too much. Close to the limit, a census
// waits for an eighth more, or they would follow each other without a pause.
func (m *Machine) checkMemory(pending int) {
	room := m.headroom()
	if m.Estimate() > room && (m.uncounted() > m.live/8 || m.live > room) {
		m.recount(pending)
	}
}

// Recount takes a census now, and stops the call if it holds too much.
func (t *Thread) Recount() { t.recount(0) }

// Lend charges the meter with the call's memory while f runs, so that a function
// in another language gets only what is left of the limit.
func (m *Machine) Lend(f func()) {
	if m.uncounted() > max(m.live, m.headroom()/8) {
		m.recount(0)
	}
	extra := max(0, m.live-m.lent)
	m.Check(m.meter.Charge(extra))
	m.lent += extra
	f()
	m.lent -= extra
	_ = m.meter.Charge(-extra) // the caller looks for a stop
}
