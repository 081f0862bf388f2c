package stdlib

import "github.com/tenon-server/tenon/lua/internal/vm"

// sorter is a quicksort with the median of three as its pivot. It is not stable,
// and scripts see where it leaves equal items, so it makes the same comparisons
// and swaps as Lua 5.1's.
type sorter struct {
	thread *vm.Thread
	table  *vm.Table
	order  *vm.Function // nil for "<"
}

func sortTable(t *vm.Thread) int {
	s := sorter{thread: t, table: t.TableArg(1)}
	if !vm.IsNil(t.Arg(2)) {
		s.order = t.FunctionArg(2)
	}
	if length := s.table.Len(); length > 0 {
		t.BeforeWrite(s.table)
		s.sort(1, length)
	}
	return 0
}

func (s *sorter) less(a, b vm.Value) bool {
	if s.order != nil {
		return vm.Truthy(s.thread.Apply(s.order, a, b))
	}
	s.thread.Work(20)
	return s.thread.Less(a, b)
}

func (s *sorter) swap(i, j int) {
	a, b := s.table.GetInt(i), s.table.GetInt(j)
	s.table.SetInt(s.thread.Machine, i, b)
	s.table.SetInt(s.thread.Machine, j, a)
}

// arrange puts two items in order.
func (s *sorter) arrange(i, j int) {
	if s.less(s.table.GetInt(j), s.table.GetInt(i)) {
		s.swap(i, j)
	}
}

// sort recurses into the smaller side only, which bounds its depth.
func (s *sorter) sort(low, high int) {
	for low < high {
		if s.arrange(low, high); high-low == 1 {
			return
		}
		middle := (low + high) / 2
		if s.less(s.table.GetInt(middle), s.table.GetInt(low)) {
			s.swap(middle, low)
		} else {
			s.arrange(middle, high)
		}
		if high-low == 2 {
			return
		}
		if pivot := s.partition(low, middle, high); pivot-low < high-pivot {
			s.sort(low, pivot-1)
			low = pivot + 1
		} else {
			s.sort(pivot+1, high)
			high = pivot - 1
		}
	}
}

// partition divides the items around the middle one, and returns where it ends.
// The first and last items stop the scans, unless the order is inconsistent.
func (s *sorter) partition(low, middle, high int) int {
	pivot := s.table.GetInt(middle)
	s.swap(middle, high-1)
	for left, right := low+1, high-2; ; left, right = left+1, right-1 {
		for ; s.less(s.table.GetInt(left), pivot); left++ {
			s.check(left <= high)
		}
		for ; s.less(pivot, s.table.GetInt(right)); right-- {
			s.check(right >= low)
		}
		if right < left {
			s.swap(high-1, left)
			return left
		}
		s.swap(left, right)
	}
}

func (s *sorter) check(inside bool) {
	if !inside {
		s.thread.Errorf("invalid order function for sorting")
	}
}
