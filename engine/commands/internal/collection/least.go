package collection

import "slices"

// Least returns the n least items, in order, in the time of sorting n and not all.
// It overwrites items. Which of two equal items comes first is not defined.
func Least[T any](items []T, n int, compare func(a, b T) int) []T {
	if n == 0 {
		return nil
	}
	// The best n so far lead the slice, in order. Better ones gather behind them.
	kept := min(2*n, len(items))
	slices.SortFunc(items[:kept], compare)
	rest, kept := items[kept:], min(n, kept)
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
	return items[:min(n, kept)]
}
