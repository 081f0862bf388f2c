package abi

import (
	"context"
	"slices"
	"time"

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
// One guest serves all top-level calls, and is replaced off the engine. A call that
// enters the library again, while a guest waits for it, gets the next one.
type Library struct {
	// Spawn starts a guest under the limits of call.
	Spawn func(call *functions.Call) (Guest, functions.Manifest, error)
	// Closed, if not nil, is called once the library has no guest, and will start none.
	Closed func()

	names     []string
	newLoad   func(context.Context) *functions.Call
	least     int // the first guest's memory at its start
	guests    [functions.MaxDepth]*warmGuest
	successor *successor // of guests[0], while that is nil
	running   int
	discarded int64
}

var _ functions.Restarter = (*Library)(nil)

type warmGuest struct {
	Guest
	// positions finds the library's functions in this guest's manifest, whose
	// order can differ from one start to the next.
	positions []int
	started   int // its memory at the start
}

// outgrown reports that what earlier calls left in the guest would crowd a call out
// of its room. A guest's memory never shrinks.
func (g *warmGuest) outgrown(size, room int) bool { return size-g.started > room/2 }

// successor is a guest that is starting off the engine.
type successor struct {
	cancel context.CancelFunc
	done   chan struct{}
	guest  *warmGuest // once done; nil if it failed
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
	l.newLoad, l.least = call.Reloader(), guest.Memory()
	l.guests[0], err = l.adopt(guest, manifest)
	return manifest, err
}

func (l *Library) spawnAgain(call *functions.Call) (*warmGuest, error) {
	guest, manifest, err := l.Spawn(call)
	if err != nil {
		return nil, err
	}
	return l.adopt(guest, manifest)
}

func (l *Library) adopt(guest Guest, manifest functions.Manifest) (*warmGuest, error) {
	declared := make(map[string]int, len(manifest.Functions))
	for position, function := range manifest.Functions {
		declared[function.Name] = position + 1
	}
	warm := &warmGuest{Guest: guest, started: guest.Memory()}
	for _, name := range l.names {
		warm.positions = append(warm.positions, declared[name]-1)
	}
	if missing := slices.Index(warm.positions, -1); missing >= 0 {
		guest.Close()
		return nil, resp.Errorf("ERR The library was restarted, and no longer registers '%s'. "+
			"It must register the same functions each time", l.names[missing])
	}
	return warm, nil
}

// Memory implements functions.Program.
func (l *Library) Memory() int { return l.least + l.Grown() }

// Grown implements functions.Restarter.
func (l *Library) Grown() (total int) {
	for depth, guest := range l.guests {
		if guest != nil && depth == 0 {
			total += guest.Memory() - guest.started
		} else if guest != nil {
			total += guest.Memory()
		}
	}
	return total
}

// Restart implements functions.Restarter.
func (l *Library) Restart() {
	for depth := range l.guests {
		l.replace(depth)
	}
}

// Restarting implements functions.Restarter.
func (l *Library) Restarting() <-chan struct{} {
	if l.successor == nil {
		return nil
	}
	select {
	case <-l.successor.done:
		return nil
	default:
		return l.successor.done
	}
}

// Restarts implements functions.Restarter.
func (l *Library) Restarts() int64 { return l.discarded }

// Close implements functions.Program.
func (l *Library) Close() {
	for depth := range l.guests {
		l.discard(depth)
	}
	finish := func(next *successor) {
		if next != nil {
			next.cancel()
			if <-next.done; next.guest != nil {
				next.guest.Close()
			}
		}
		if l.Closed != nil {
			l.Closed()
		}
	}
	if l.Restarting() == nil {
		finish(l.successor)
	} else {
		go finish(l.successor)
	}
}

func (l *Library) discard(depth int) bool {
	guest := l.guests[depth]
	if guest != nil {
		guest.Close()
		l.guests[depth] = nil
		l.discarded++
	}
	return guest != nil
}

// replace discards a guest. The first gets a successor at once; the others when a
// call needs one.
func (l *Library) replace(depth int) {
	if !l.discard(depth) || depth > 0 {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	next := &successor{cancel: cancel, done: make(chan struct{})}
	l.successor = next
	go func() {
		defer close(next.done)
		defer cancel()
		next.guest, _ = l.spawnAgain(l.newLoad(ctx)) // the next call tries again, and gets the error
	}()
}

// awaitSuccessor is for a call that could not wait off the engine, such as one in EXEC.
func (l *Library) awaitSuccessor(call *functions.Call) error {
	for done := l.Restarting(); done != nil; done = l.Restarting() {
		select {
		case <-done:
		case <-time.After(time.Millisecond):
		}
		if err := call.Poll(); err != nil {
			return err
		}
	}
	l.guests[0], l.successor = l.successor.guest, nil
	return nil
}

// acquire returns the guest for the next call, and charges its memory.
func (l *Library) acquire(call *functions.Call, room int) (*warmGuest, error) {
	if l.successor != nil {
		if err := l.awaitSuccessor(call); err != nil {
			return nil, err
		}
	}
	if guest := l.guests[l.running]; guest != nil {
		if size := guest.Memory(); !guest.outgrown(size, room) {
			return guest, call.Charge(size)
		}
		l.discard(l.running)
	}
	guest, err := l.spawnAgain(call)
	if err != nil {
		return nil, call.Stop(err)
	}
	l.guests[l.running] = guest
	return guest, nil
}

// body is one function of a Library.
type body struct {
	library *Library
	index   int
}

func (b *body) Run(call *functions.Call) error {
	l, room := b.library, call.Headroom()
	guest, err := l.acquire(call, room)
	if err != nil {
		return err
	}
	l.running++
	err = guest.Run(call, guest.positions[b.index])
	l.running--
	if guest.Spent() || guest.outgrown(guest.Memory(), room) {
		l.replace(l.running)
	}
	return err
}
