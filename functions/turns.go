package functions

import (
	"context"
	"sync"

	"github.com/tenon-server/tenon/engine/resp"
)

// waitingSizes is how many libraries of the largest size may wait for a turn.
const waitingSizes = 32

// Loads counts the libraries that are on their way in.
type Loads struct{ Running, Waiting int }

// turns bounds the CPU and memory that loads take together. Each runtime has its
// own, so that a Lua library never waits for a module to compile.
type turns struct {
	mu           sync.Mutex
	atOnce       int
	slots        map[Runtime]chan struct{}
	loads        Loads
	waitingBytes int
}

// take waits for a turn to load size bytes. The caller must call done.
func (t *turns) take(ctx context.Context, rt Runtime, size int, limits Limits) (done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if limits.Size > 0 && t.waitingBytes+size > waitingSizes*limits.Size {
		return nil, resp.Errorf("ERR %d libraries are waiting to load, with %d bytes. Try again later", t.loads.Waiting, t.waitingBytes)
	}
	if t.slots[rt] == nil {
		t.slots[rt] = make(chan struct{}, t.atOnce)
	}
	slots := t.slots[rt]
	t.loads.Waiting++
	t.waitingBytes += size

	t.mu.Unlock()
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		err = asReply(ctx.Err())
	}
	t.mu.Lock()

	t.loads.Waiting--
	t.waitingBytes -= size
	if err != nil {
		return nil, err
	}
	t.loads.Running++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.loads.Running--
		<-slots
	}, nil
}

// SetConcurrency sets how many libraries of one runtime load at once. Loads that
// have begun, or wait, keep to the old number.
func (l *Loader) SetConcurrency(n int) {
	t := l.turns
	t.mu.Lock()
	defer t.mu.Unlock()
	if n != t.atOnce {
		t.atOnce, t.slots = n, map[Runtime]chan struct{}{}
	}
}

// Loads returns what the loader is doing.
func (l *Loader) Loads() Loads {
	l.turns.mu.Lock()
	defer l.turns.mu.Unlock()
	return l.turns.loads
}
