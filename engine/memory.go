package engine

import (
	"time"

	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/heap"
	"github.com/tenon-server/tenon/engine/store"
)

// StartupMemory is what an empty server counts as used: the live heap of its
// tables, runtimes and buffers, rounded up.
const StartupMemory = 1 << 20

type memory struct {
	full      bool // used memory is over maxmemory, and nothing can be evicted
	peak      int
	receiving bool
}

// UsedMemory returns the memory that counts towards maxmemory.
func (e *Engine) UsedMemory() int { return StartupMemory + e.Store.Used() + e.Scripts.Bytes() }

// PeakMemory returns the highest UsedMemory that has been seen.
func (e *Engine) PeakMemory() int {
	e.memory.peak = max(e.memory.peak, e.UsedMemory())
	return e.memory.peak
}

// MemoryUse is what the collector is paced by. Anyone may call it.
func (e *Engine) MemoryUse() heap.Use {
	e.mu.Lock()
	defer e.mu.Unlock()
	return heap.Use{
		Data: e.UsedMemory(), Limit: e.Config.MaxMemory, Loading: e.loading || e.memory.receiving, Commands: e.Stats.Commands,
	}
}

// SetReceiving says whether a primary's data is being loaded beside the engine's own.
func (e *Engine) SetReceiving(receiving bool) { e.memory.receiving = receiving }

// makeRoom evicts keys, before a top-level command of s, if memory is over its limit.
func (e *Engine) makeRoom(s *Session) {
	e.memory.full = false
	if e.overLimit() && !s.Replayed() && !e.loading && !e.Role.IsReplica() {
		// A limit that was lowered a long way is reached over many commands.
		e.evict(500 * time.Microsecond)
	}
}

func (e *Engine) overLimit() bool {
	return e.Config.MaxMemory > 0 && e.UsedMemory() > e.Config.MaxMemory
}

// evict removes keys until memory is within its limit, or budget is spent.
func (e *Engine) evict(budget time.Duration) {
	policy := e.Config.MaxMemoryPolicy
	if policy.Order == config.NoEviction || e.Paused() {
		e.memory.full = e.overLimit()
		return
	}
	how := store.Eviction{
		VolatileOnly: policy.VolatileOnly,
		Soonest:      policy.Order == config.SoonestToExpire,
		// Redis keeps a pool of good candidates between evictions. Twice the
		// samples choose about as well, with no state to go stale.
		Samples: 2 * e.Config.MaxMemorySamples,
	}
	if policy.Order == config.Random {
		how.Samples = 1
	}
	for deadline := e.clock.now + budget; e.overLimit() && e.clock.now < deadline; e.clock.tick() {
		if !e.Store.Evict(how) {
			e.memory.full = true
			break
		}
	}
	e.commit(nil)
}
