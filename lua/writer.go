package lua

import (
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// valueWriter is the resp.Writer that makes a command's reply a Lua value. It runs
// inside the command, which a stop must not unwind, so when a reply outgrows the
// memory limit it only drops the rest.
type valueWriter struct {
	machine  *vm.Machine
	protocol resp.Protocol

	result   vm.Value
	open     []aggregate // innermost last
	skipping bool        // the script does not want the reply, or it is too large
	tooLarge bool
}

// aggregate is an array, map or set that is waiting for values.
type aggregate struct {
	table *vm.Table
	tag   *vm.Key // mapField, setField, or nil for an array
	key   vm.Value
	added int
	total int
}

var _ resp.Writer = (*valueWriter)(nil)

func (w *valueWriter) begin(discard bool) {
	w.result, w.skipping, w.tooLarge = vm.Nil, discard, false
	w.machine.Pause(true)
}

func (w *valueWriter) end() (result vm.Value, fits bool) {
	w.machine.Pause(false)
	w.machine.Unpin()
	clear(w.open)
	result, w.result, w.open = w.result, nil, w.open[:0]
	return result, !w.tooLarge
}

// admit reports whether to build a value of about the given size.
func (w *valueWriter) admit(size int) bool {
	if w.machine.Pin(); !w.machine.Affords(size) { // even if unwanted: Full is what ends a command's loop
		w.skipping, w.tooLarge = true, true
	}
	return !w.skipping
}

// add puts a value in the innermost aggregate, and closes those that it completes.
func (w *valueWriter) add(v vm.Value) {
	for len(w.open) > 0 && !w.skipping {
		a := &w.open[len(w.open)-1]
		switch {
		case a.tag == nil:
			a.table.Array()[a.added] = v
		case a.tag == setField:
			w.setEntry(a.table, v, vm.True)
		case a.added%2 == 0:
			a.key = v
		default:
			w.setEntry(a.table, a.key, v)
		}
		if a.added++; a.added < a.total {
			return
		}
		v, *a = w.value(a), aggregate{}
		w.open = w.open[:len(w.open)-1]
	}
	w.result = v
}

func (w *valueWriter) setEntry(table *vm.Table, key, v vm.Value) {
	if !vm.IsNil(key) {
		table.Set(w.machine, key, v)
	}
}

func (w *valueWriter) value(a *aggregate) vm.Value {
	if a.tag == nil {
		return a.table.Value()
	}
	return tagged(w.machine, a.tag, a.table.Value()).Value()
}

func (w *valueWriter) start(tag *vm.Key, values int) {
	const itemSize = 32 // a slot, in an array that may be half empty
	if !w.admit(min(values, 1<<40) * itemSize) {
		return
	}
	a := aggregate{tag: tag, total: values}
	if w.protocol == resp.RESP2 || tag == nil {
		a.tag, a.table = nil, w.machine.NewList(values)
	} else {
		a.table = w.machine.NewTable(0, 0)
	}
	if values == 0 {
		w.add(w.value(&a))
	} else {
		w.open = append(w.open, a)
	}
}

func (w *valueWriter) addTagged(tag *vm.Key, text string) {
	if w.admit(len(text)) {
		w.add(tagged(w.machine, tag, w.machine.String(text)).Value())
	}
}

func (w *valueWriter) Protocol() resp.Protocol { return w.protocol }
func (w *valueWriter) Full() bool              { return w.tooLarge }
func (w *valueWriter) Status(text string)      { w.addTagged(okField, text) }
func (w *valueWriter) Array(n int)             { w.start(nil, n) }
func (w *valueWriter) Map(pairs int)           { w.start(mapField, 2*pairs) }
func (w *valueWriter) Set(n int)               { w.start(setField, n) }
func (w *valueWriter) Int(n int64)             { w.add(w.machine.Int(int(n))) }
func (w *valueWriter) NullArray()              { w.Null() }

func (w *valueWriter) Error(text string) {
	if w.admit(len(text)) {
		w.add(serverError(w.machine, text).Value())
	}
}

func (w *valueWriter) Bulk(data []byte) {
	if w.admit(len(data)) {
		w.add(w.machine.Bytes(data))
	}
}

func (w *valueWriter) BulkString(data string) { w.Bulk(vm.ViewBytes(data)) }

func (w *valueWriter) Null() {
	if w.protocol == resp.RESP2 {
		w.add(vm.False)
	} else {
		w.add(vm.Nil)
	}
}

func (w *valueWriter) Bool(b bool) {
	switch {
	case w.protocol == resp.RESP3:
		w.add(vm.Bool(b))
	case b:
		w.Int(1)
	default:
		w.Int(0)
	}
}

func (w *valueWriter) Double(f float64) {
	if w.protocol == resp.RESP2 {
		var text [resp.MaxFloatLen]byte
		w.Bulk(resp.AppendFloat(text[:0], f))
	} else if w.admit(0) {
		w.add(tagged(w.machine, doubleField, w.machine.Number(f)).Value())
	}
}

func (w *valueWriter) BigNumber(digits string) {
	if w.protocol == resp.RESP2 {
		w.BulkString(digits)
	} else {
		w.addTagged(bigNumberField, digits)
	}
}

func (w *valueWriter) Verbatim(format, text string) {
	if m := w.machine; w.protocol == resp.RESP2 {
		w.BulkString(text)
	} else if w.admit(len(text)) {
		verbatim := tagged(m, textField, m.String(text))
		verbatim.SetKey(m, formatField, m.String(format))
		w.add(tagged(m, verbatimField, verbatim.Value()).Value())
	}
}
