package gocode

// arena is the memory in which one function after another is rewritten. Allocating each
// of a module's millions of exprs would double the time that it takes.
type arena struct {
	code, out sequence
	exprs     pool[expr]
	args      pool[*expr]
}

// reset frees all that was taken.
func (a *arena) reset() { a.exprs, a.args = a.exprs[:0], a.args[:0] }

type pool[T any] []T

// take returns n elements, which are not zeroed.
func (p *pool[T]) take(n int) []T {
	if len(*p)+n > cap(*p) {
		*p = make([]T, 0, 2*cap(*p)+n)
	}
	*p = (*p)[:len(*p)+n]
	return (*p)[len(*p)-n : len(*p) : len(*p)]
}
