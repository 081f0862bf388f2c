package vm

// Meter is the call that a machine works for, as a *functions.Call is. An error
// from it means that the call is stopped.
type Meter interface {
	Poll() error
	Charge(n int) error
	Headroom() int
	Stop(reason error) error
}

// Realm is what one library, or one run of a script, can see and change. Code is
// compiled for one realm, and runs in no other.
type Realm struct {
	// Globals is read-only.
	Globals *Table
	// Roots are the values that a library keeps between calls.
	Roots []Value
	// Transient lets calls use the arena: nothing that one makes outlives it, unless
	// it writes to a kept table, which ends this.
	Transient bool
	Settings

	thread    *Thread // that runs its code now
	live      int     // bytes reachable from Roots at the last census
	fresh     int     // bytes allocated by calls since then
	longest   int     // a bound on the length of its strings
	overgrown bool
}

// Settings is the state of the standard library. Its zero value is the default.
type Settings struct {
	// Seed is the state of math.random, or zero before its first use.
	Seed uint64
	// JSON holds cjson's options, once one is changed.
	JSON any
	// Collector holds what collectgarbage was last told, less its defaults.
	Collector [2]int
}

// Memory returns the bytes that the realm was last found to hold.
func (r *Realm) Memory() int { return r.live }

// Running reports whether a call in the realm is open.
func (r *Realm) Running() bool { return r.thread != nil }

// Overgrown reports that a call ran out of memory mostly because of what the realm
// keeps between calls.
func (r *Realm) Overgrown() bool { return r.overgrown }

// Machine runs one call at a time, and the calls nested in it. It is not safe for
// concurrent use.
type Machine struct {
	// Realm belongs to the innermost call.
	Realm *Realm
	// Host is for the functions of the package that made the machine.
	Host any
	// Cursor is the position that the function next last returned.
	Cursor int

	stringMeta *Table
	longLived  bool
	current    *Thread // the running coroutine, or else the main thread
	outer      []*Realm
	meter      Meter // of the outermost call
	depth      int   // calls from Go into Lua that are open

	fuel    int
	paused  bool // nothing may poll or stop
	longest int  // of the call's strings
	account

	arena, ownArena *arena
	arenaKept       bool // a library may now hold objects from ownArena
	numbers         slab[Number]
	buffers         []*Buffer
	openBuffers     int
	scratch         [256]byte
	// natives are the frames of the functions that Call helpers run, by depth.
	natives *[maxDepth + 1]frame
}

// NewMachine returns a machine whose strings have the given metatable. A
// long-lived one starts with a few megabytes, which make its calls faster.
func NewMachine(stringMeta *Table, longLived bool) *Machine {
	m := &Machine{stringMeta: stringMeta, longLived: longLived, arena: noArena, ownArena: noArena}
	m.natives = new([maxDepth + 1]frame)
	if longLived {
		m.ownArena = newArena()
	}
	return m
}

// Run calls body, which may run Lua, in a realm. A function that body calls may
// use Run again. The result is nil, a *Failure, or ErrStopped.
func (m *Machine) Run(meter Meter, realm *Realm, body func(*Thread)) error {
	outermost := m.Realm == nil
	if outermost {
		m.begin(meter)
	} else {
		m.outer = append(m.outer, m.Realm)
	}
	arena, paused, started := m.arena, m.paused, m.total()
	m.Realm, m.paused = realm, false
	if !realm.Transient {
		m.arena = noArena
	}
	m.longest = max(m.longest, realm.longest)
	m.live += realm.live
	m.fresh += realm.fresh

	t, interrupted := m.current, realm.thread
	top := t.regs.top
	realm.thread = t
	err := t.protect(top, body)
	realm.thread = interrupted
	t.truncate(top)
	if !realm.Transient {
		realm.longest = max(realm.longest, m.longest)
		realm.fresh += m.total() - max(started, m.counted)
		if realm.fresh > max(realm.live/2, recountAfter) && t.protect(top, (*Thread).Recount) != nil {
			err = ErrStopped
		}
	}

	if m.arena, m.paused = arena, paused; outermost {
		m.end()
	} else {
		m.live = max(0, m.live-realm.live)
		m.Realm, m.outer = m.outer[len(m.outer)-1], m.outer[:len(m.outer)-1]
	}
	return err
}

func (m *Machine) begin(meter Meter) {
	if m.current == nil {
		m.current = newMainThread(m)
	}
	m.meter, m.arena, m.fuel, m.longest = meter, m.ownArena, pollInterval, 0
	m.account = account{budget: allowance, pinned: -1}
}

func (m *Machine) end() {
	// Old frames still point at their closures, and the registers never shrink.
	if m.total() > 8<<20 || len(m.current.regs.array) > 1<<18 {
		m.current = nil
		clear(m.natives[:])
	}
	if m.arenaKept {
		m.ownArena, m.arenaKept = newArena(), false
	} else if m.longLived {
		if m.total() > arenaLimit {
			m.ownArena.emptyPools()
		}
		m.ownArena.reset()
	}
	m.Realm, m.meter = nil, nil
}

// Pause suspends polls and the memory limit, for code that a stop must not
// unwind: a command that writes its reply as Lua values. That code asks Affords.
func (m *Machine) Pause(paused bool) { m.paused = paused }
