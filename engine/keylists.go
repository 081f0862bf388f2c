package engine

import (
	"container/list"
	"iter"
	"maps"
)

// keyLists keeps, for each key of each database, those who wait on it, in order
// of arrival. The zero value is empty and ready.
type keyLists[T any] struct {
	dbs map[int]map[string]*list.List
	len int // keys with a list
}

// dbKey names a key in a database.
type dbKey struct {
	db  int
	key string
}

// place is where one waiter stands in a keyLists.
type place struct {
	dbKey
	element *list.Element
}

func (k *keyLists[T]) add(db int, key []byte, waiter T) place {
	if k.dbs == nil {
		k.dbs = map[int]map[string]*list.List{}
	}
	if k.dbs[db] == nil {
		k.dbs[db] = map[string]*list.List{}
	}
	name := string(key)
	if k.dbs[db][name] == nil {
		k.dbs[db][name] = list.New()
		k.len++
	}
	return place{dbKey{db, name}, k.dbs[db][name].PushBack(waiter)}
}

func (k *keyLists[T]) remove(p place) {
	waiters := k.dbs[p.db][p.key]
	waiters.Remove(p.element)
	if waiters.Len() == 0 {
		delete(k.dbs[p.db], p.key)
		k.len--
	}
}

func (k *keyLists[T]) has(db int, key []byte) bool { return k.len > 0 && k.dbs[db][string(key)] != nil }

func (k *keyLists[T]) keys(db int) iter.Seq[string] { return maps.Keys(k.dbs[db]) }

// waiters returns those who wait on key. The loop may remove the one that it has been given.
func (k *keyLists[T]) waiters(db int, key []byte) iter.Seq[T] {
	return func(yield func(T) bool) {
		if !k.has(db, key) {
			return
		}
		for element := k.dbs[db][string(key)].Front(); element != nil; {
			next := element.Next()
			if !yield(element.Value.(T)) {
				return
			}
			element = next
		}
	}
}
