package rdb

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store"
)

// Encoder appends records to Bytes. It does no I/O, and allocates nothing for a key
// but to walk a stream's groups.
type Encoder struct {
	Bytes []byte
	// Spill, if set, is called whenever Bytes has passed about 64 KB, also in the
	// middle of a huge value. It may drain or replace Bytes, and may suspend the
	// goroutine. The key may be deleted or replaced meanwhile, but the value that
	// is being written must not change.
	Spill func()

	listpack listpackWriter
	fields   [][]byte // of the first entry in a stream's block
}

// Aux is a named value that a file carries beside its data.
type Aux struct{ Name, Value string }

// Header starts a file.
func (e *Encoder) Header(aux ...Aux) {
	e.Bytes = fmt.Appendf(e.Bytes, "%s%04d", redisMagic, Version)
	e.aux("redis-ver", []byte("7.2.4")) // whose format this is
	e.aux("redis-bits", strconv.AppendInt(nil, strconv.IntSize, 10))
	e.aux("ctime", strconv.AppendInt(nil, time.Now().Unix(), 10))
	for _, field := range aux {
		e.aux(field.Name, []byte(field.Value))
	}
}

func (e *Encoder) aux(name string, value []byte) {
	e.byte(opAux)
	e.name(name)
	e.string(value)
}

// Library writes a library's code. One that is not portable would stop another
// server from starting, so it goes where only Tenon looks.
func (e *Encoder) Library(code []byte, portable bool) {
	if !portable {
		e.aux(libraryAux, code)
		return
	}
	e.byte(opFunction)
	e.string(code)
}

// SelectDB says which database the next keys are in. It may come many times for one.
func (e *Encoder) SelectDB(index int) {
	e.byte(opSelectDB)
	e.count(index)
}

// SizeHint says how many keys the selected database has, and how many of them expire.
func (e *Encoder) SizeHint(keys, expiring int) {
	e.byte(opSizeHint)
	e.count(keys)
	e.count(expiring)
}

// Key writes a key that exists, with its expiry and value.
func (e *Encoder) Key(key *store.Ref) {
	pinned := key.Pinned()
	if at := pinned.ExpireAt(); at != 0 {
		e.byte(opExpiryMillis)
		e.millis(at)
	}
	valueType := typeOf(&pinned)
	e.byte(valueType)
	e.string(pinned.Key())
	e.value(valueType, &pinned)
}

// typeOf picks the plainest type that keeps the order in which a value is listed.
func typeOf(key *store.Ref) byte {
	switch key.Kind() {
	case store.KindString:
		return typeString
	case store.KindList:
		return typeList
	case store.KindZSet:
		return typeZSet
	case store.KindSet:
		if set := (store.Set{Ref: *key}); set.InArrivalOrder() {
			return typeSetListpack
		}
		return typeSet
	case store.KindHash:
		if key.Packed() {
			return typeHashListpack
		}
		return typeHash
	default:
		return typeStream3
	}
}

func (e *Encoder) value(valueType byte, key *store.Ref) {
	switch valueType {
	case typeString:
		e.string((&store.String{Ref: *key}).Bytes())
	case typeList:
		e.list(&store.List{Ref: *key})
	case typeSet:
		e.set(&store.Set{Ref: *key})
	case typeSetListpack:
		e.smallSet(&store.Set{Ref: *key})
	case typeZSet:
		e.zset(&store.ZSet{Ref: *key})
	case typeHash:
		e.hash(&store.Hash{Ref: *key})
	case typeHashListpack:
		e.smallHash(&store.Hash{Ref: *key})
	default:
		e.stream(&store.Stream{Ref: *key})
	}
}

func (e *Encoder) list(list *store.List) {
	e.count(list.Len())
	for element := range list.Walk(store.Head, 0, list.Len()) {
		e.string(element)
	}
}

func (e *Encoder) set(set *store.Set) {
	e.count(set.Len())
	for member := range set.All() {
		e.string(member)
	}
}

func (e *Encoder) smallSet(set *store.Set) {
	for w := e.startListpack(); w.pass(); {
		for member := range set.All() {
			w.string(member)
		}
	}
}

// zset starts from the tail, which is the order that Redis loads fastest.
func (e *Encoder) zset(zset *store.ZSet) {
	e.count(zset.Len())
	for member, score := range zset.Walk(store.Tail, 0, zset.Len()) {
		e.string(member)
		e.Bytes = binary.LittleEndian.AppendUint64(e.Bytes, math.Float64bits(score))
	}
}

func (e *Encoder) hash(hash *store.Hash) {
	e.count(hash.Len())
	for field, value := range hash.All() {
		e.string(field)
		e.string(value)
	}
}

func (e *Encoder) smallHash(hash *store.Hash) {
	for w := e.startListpack(); w.pass(); {
		for field, value := range hash.All() {
			w.string(field)
			w.string(value)
		}
	}
}

func (e *Encoder) byte(b byte) { e.Bytes = append(e.Bytes, b) }

func (e *Encoder) millis(at int64) { e.Bytes = binary.LittleEndian.AppendUint64(e.Bytes, uint64(at)) }

func (e *Encoder) count(n int) { e.length(uint64(n)) }

func (e *Encoder) length(n uint64) {
	switch {
	case n < length14:
		e.byte(byte(n))
	case n < 1<<14:
		e.Bytes = append(e.Bytes, length14|byte(n>>8), byte(n))
	case n <= math.MaxUint32:
		e.Bytes = binary.BigEndian.AppendUint32(append(e.Bytes, length32), uint32(n))
	default:
		e.Bytes = binary.BigEndian.AppendUint64(append(e.Bytes, length64), n)
	}
}

// asInteger returns the integer that text spells, if it is the only way to spell it.
func asInteger(text []byte) (int64, bool) {
	if len(text) == 0 || text[0] > '9' { // most strings end here, with no call
		return 0, false
	}
	return resp.ParseInt(text)
}

func (e *Encoder) string(text []byte) {
	switch n, ok := asInteger(text); {
	case !ok || n != int64(int32(n)):
		e.count(len(text))
		e.raw(text)
		return
	case n == int64(int8(n)):
		e.Bytes = append(e.Bytes, stringInt8, byte(n))
	case n == int64(int16(n)):
		e.Bytes = binary.LittleEndian.AppendUint16(append(e.Bytes, stringInt16), uint16(n))
	default:
		e.Bytes = binary.LittleEndian.AppendUint32(append(e.Bytes, stringInt32), uint32(n))
	}
	e.spillIfFull()
}

func (e *Encoder) name(name string) {
	e.count(len(name))
	appendRaw(e, name)
}

func (e *Encoder) raw(data []byte) { appendRaw(e, data) }

func appendRaw[T string | []byte](e *Encoder, data T) {
	for ; len(data) > chunk && e.Spill != nil; data = data[chunk:] {
		e.Bytes = append(e.Bytes, data[:chunk]...)
		e.Spill()
	}
	e.Bytes = append(e.Bytes, data...)
	e.spillIfFull()
}

func (e *Encoder) spillIfFull() {
	if len(e.Bytes) >= chunk && e.Spill != nil {
		e.Spill()
	}
}
