package lua

import (
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/stdlib"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// The keys that make a table stand for a reply other than an array.
var (
	okField        = vm.NewKey("ok")
	doubleField    = vm.NewKey("double")
	bigNumberField = vm.NewKey("big_number")
	verbatimField  = vm.NewKey("verbatim_string")
	formatField    = vm.NewKey("format")
	textField      = vm.NewKey("string")
	mapField       = vm.NewKey("map")
	setField       = vm.NewKey("set")
)

// maxReplyDepth is about where Redis runs out of Lua stack.
const maxReplyDepth = 8000

// replier writes a script's result as a reply. It calls no metamethod.
type replier struct {
	thread *vm.Thread
	out    resp.Writer
	// protocol is the script's, which decides what a boolean means.
	protocol resp.Protocol
}

func (r replier) write(v vm.Value, depth int) {
	r.thread.Work(30)
	switch v := v.(type) {
	case vm.String:
		r.thread.Allow(len(v))
		r.out.BulkString(string(v))
	case vm.Number:
		r.out.Int(number.Int64(float64(v)))
	case vm.Bool:
		switch {
		case r.protocol == resp.RESP3:
			r.out.Bool(bool(v))
		case bool(v):
			r.out.Int(1)
		default:
			r.out.Null()
		}
	default:
		switch table, ok := vm.AsTable(v); {
		case !ok:
			r.out.Null()
		case depth > maxReplyDepth:
			r.out.Error("ERR reached lua stack limit")
		case r.out.Full():
			r.thread.Exhaust()
		case !table.HasFields() || !r.writeTagged(table, depth):
			r.writeArray(table, depth)
		}
	}
}

// writeArray writes the items before the first nil.
func (r replier) writeArray(table *vm.Table, depth int) {
	length := 0
	for !vm.IsNil(table.GetInt(length + 1)) {
		r.thread.Work(4)
		length++
	}
	r.out.Array(length)
	for i := range length {
		r.write(table.GetInt(i+1), depth+1)
	}
}

func stringField(table *vm.Table, key *vm.Key) (string, bool) {
	s, ok := table.GetKey(key).(vm.String)
	return string(s), ok
}

// writeTagged writes a table such as {ok = "OK"}, and reports whether it was one.
func (r replier) writeTagged(table *vm.Table, depth int) bool {
	if text, ok := r.text(table, stdlib.ErrField); ok {
		r.out.Error(vm.CString(text))
	} else if text, ok := r.text(table, okField); ok {
		r.out.Status(vm.CString(text))
	} else if f, ok := table.GetKey(doubleField).(vm.Number); ok {
		r.out.Double(float64(f))
	} else if digits, ok := r.text(table, bigNumberField); ok {
		r.out.BigNumber(lineBreaks.Replace(digits))
	} else {
		return r.writeVerbatim(table) || r.writeEntries(table, mapField, depth) || r.writeEntries(table, setField, depth)
	}
	return true
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// text is stringField for a string that is about to be written.
func (r replier) text(table *vm.Table, key *vm.Key) (string, bool) {
	text, ok := stringField(table, key)
	r.thread.Allow(len(text))
	return text, ok
}

func (r replier) writeVerbatim(table *vm.Table) bool {
	verbatim, ok := vm.AsTable(table.GetKey(verbatimField))
	if !ok {
		return false
	}
	format, hasFormat := stringField(verbatim, formatField)
	text, hasText := r.text(verbatim, textField)
	if hasFormat && hasText {
		r.out.Verbatim(vm.CString(format[:min(len(format), 3)]), text)
	}
	return hasFormat && hasText
}

// writeEntries writes {map = …} or {set = …}.
func (r replier) writeEntries(table *vm.Table, tag *vm.Key, depth int) bool {
	entries, ok := vm.AsTable(table.GetKey(tag))
	if !ok {
		return false
	}
	count := 0
	for range entries.All(r.thread.Machine) {
		count++
	}
	if tag == mapField {
		r.out.Map(count)
	} else {
		r.out.Set(count)
	}
	for key, v := range entries.All(r.thread.Machine) {
		if r.write(key, depth+1); tag == mapField {
			r.write(v, depth+1)
		}
	}
	return true
}
