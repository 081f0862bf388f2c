package collection

import (
	"cmp"
	"slices"
)

// SortKey stands for the item at an index of another slice. It is quicker to move
// than the item, and has no pointer.
type SortKey struct {
	Number float64
	Index  int
}

// Least returns the n least keys, in order, in the time of sorting n and not all.
// Equal numbers go by tie, if that is not nil, and then by index. It overwrites items.
func Least(items []SortKey, n int, tie func(i, j int) int) []SortKey {
	if n = min(n, len(items)); n == 0 {
		return nil
	}
	compare := func(a, b SortKey) (order int) {
		switch {
		case a.Number < b.Number:
			return -1
		case a.Number > b.Number:
			return +1
		case tie != nil:
			order = tie(a.Index, b.Index)
		}
		return cmp.Or(order, a.Index-b.Index)
	}
	// The best n so far lead the slice, in order. Better ones gather behind them.
	kept := min(2*n, len(items))
	slices.SortFunc(items[:kept], compare)
	rest, kept := items[kept:], n
	for _, item := range rest {
		if compare(item, items[n-1]) >= 0 {
			continue
		}
		items[kept] = item
		if kept++; kept == 2*n {
			slices.SortFunc(items[:kept], compare)
			kept = n
		}
	}
	if kept > n {
		slices.SortFunc(items[:kept], compare)
	}
	return items[:n]
}
