package abi

import (
	"slices"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

// Guest is a running copy of a library. It serves one call at a time.
type Guest interface {
	// Run calls the function at a position in the guest's manifest, as
	// functions.Body.Run does.
	Run(call *functions.Call, position int) error
	// Spent reports that the guest must not serve another call.
	Spent() bool
	// Memory returns the bytes that the guest holds.
	Memory() int
	Close()
}

// Library keeps a library's guests warm, and replaces those that are spent. With
// a way to start a guest, it is a functions.Program.
//
// One guest serves all top-level calls. A call that enters the library again,
// while a guest waits for it, gets the next one.
type Library struct {
	// Spawn starts a guest under the limits of call.
	Spawn func(call *functions.Call) (Guest, functions.Manifest, error)

	names     []string
	guests    [functions.MaxDepth]*warmGuest
	running   int
	discarded int64
}

type warmGuest struct {
	Guest
	// positions finds the library's functions in this guest's manifest, whose
	// order can differ from one start to the next.
	positions []int
	started   int // its memory at the start
}

// Start implements functions.Program.
func (l *Library) Start(call *functions.Call) (functions.Manifest, error) {
	guest, manifest, err := l.Spawn(call)
	if err != nil {
		return manifest, err
	}
	for i := range manifest.Functions {
		l.names = append(l.names, manifest.Functions[i].Name)
		manifest.Functions[i].Body = &body{library: l, index: i}
	}
	l.guests[0] = l.adopt(guest, manifest)
	return manifest, nil
}

func (l *Library) adopt(guest Guest, manifest functions.Manifest) *warmGuest {
	declared := make(map[string]int, len(manifest.Functions))
	for position, function := range manifest.Functions {
		declared[function.Name] = position + 1
	}
	warm := &warmGuest{Guest: guest, started: guest.Memory()}
	for _, name := range l.names {
		warm.positions = append(warm.positions, declared[name]-1)
	}
	return warm
}

// Memory implements functions.Program.
func (l *Library) Memory() (total int) {
	for _, guest := range l.guests {
		if guest != nil {
			total += guest.Memory()
		}
	}
	return total
}

// Close implements functions.Program.
func (l *Library) Close() {
	for depth := range l.guests {
		l.discard(depth)
	}
}

func (l *Library) discard(depth int) {
	if guest := l.guests[depth]; guest != nil {
		guest.Close()
		l.guests[depth] = nil
		l.discarded++
	}
}

// Restarts implements functions.Restarter.
func (l *Library) Restarts() int64 { return l.discarded }

// acquire returns the guest for the next call, and charges its memory.
func (l *Library) acquire(call *functions.Call) (*warmGuest, error) {
	if guest := l.guests[l.running]; guest != nil {
		// A guest's memory never shrinks. What earlier calls left in it must not
		// crowd this one out of its limit.
		size := guest.Memory()
		if size-guest.started <= call.Headroom()/2 {
			return guest, call.Charge(size)
		}
		l.discard(l.running)
	}
	guest, manifest, err := l.Spawn(call)
	if err != nil {
		return nil, call.Stop(err)
	}
	warm := l.adopt(guest, manifest)
	if missing := slices.Index(warm.positions, -1); missing >= 0 {
		guest.Close()
		return nil, call.Stop(resp.Errorf("ERR The library was restarted, and no longer registers '%s'. "+
			"It must register the same functions each time", l.names[missing]))
	}
	l.guests[l.running] = warm
	return warm, nil
}

// body is one function of a Library.
type body struct {
	library *Library
	index   int
}

func (b *body) Run(call *functions.Call) error {
	l := b.library
	guest, err := l.acquire(call)
	if err != nil {
		return err
	}
	l.running++
	err = guest.Run(call, guest.positions[b.index])
	l.running--
	if guest.Spent() {
		l.discard(l.running)
	}
	return err
}
