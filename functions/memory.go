package functions

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tenon-server/tenon/engine/resp"
)

// Memory returns the bytes that the libraries hold between calls, and how many of
// those restarting them would free.
func (ls *Libraries) Memory() (total, grown int) {
	for _, library := range ls.byName {
		total += library.Memory()
		grown += library.restarter.Grown()
	}
	return total, grown
}

// SetMemoryLimit bounds Memory, as far as restarts can. Zero is no limit.
func (ls *Libraries) SetMemoryLimit(limit int) {
	ls.memoryLimit = limit
	ls.shrink()
}

// Trimmed returns how many restarts that limit has caused.
func (ls *Libraries) Trimmed() int64 { return ls.trimmed }

// CheckMemory refuses a batch that would pass the limit even if every library were
// restarted. One that replaces at least its own size is always let in.
func (ls *Libraries) CheckMemory(batch Batch, policy Policy) error {
	var kept, replaced, added int
	for _, library := range ls.byName {
		least := library.Memory() - library.restarter.Grown()
		if policy == Flush || slices.ContainsFunc(batch, func(l *Library) bool { return l.Name == library.Name }) {
			replaced += least
		} else {
			kept += least
		}
	}
	for _, library := range batch {
		added += library.Memory()
	}
	if ls.memoryLimit > 0 && kept+added > ls.memoryLimit && added > replaced {
		return resp.Errorf("ERR The load needs %d bytes of memory, other libraries hold %d, and function-memory-limit is %d. "+
			"Delete a library, or raise the limit", added, kept, ls.memoryLimit)
	}
	return nil
}

// shrink restarts the libraries that have grown most, until all fit the limit. No
// function is running.
func (ls *Libraries) shrink() {
	total, _ := ls.Memory()
	if ls.memoryLimit == 0 || total <= ls.memoryLimit {
		return
	}
	mostGrown := func(a, b *Library) int { return cmp.Compare(b.restarter.Grown(), a.restarter.Grown()) }
	for _, library := range slices.SortedFunc(maps.Values(ls.byName), mostGrown) {
		grown := library.restarter.Grown()
		if total <= ls.memoryLimit || grown == 0 {
			return
		}
		library.restarter.Restart()
		ls.trimmed++
		total -= grown
	}
}
