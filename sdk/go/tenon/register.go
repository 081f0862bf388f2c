package tenon

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// library is what init has declared.
var library struct {
	name      string
	functions []*function
	err       error // the first mistake, which fails the load
}

type function struct {
	name        string
	description string
	flags       []Flag
	// run appends the function's result to out.
	run func(c *Call, input Value, out []byte) ([]byte, error)
}

// Library names the library. Call it from init.
func Library(name string) { library.name = name }

// Register adds a function to the library. Call it from init: main never runs.
//
// In is a struct whose fields take the call's keys and arguments, in order.
// Fields of type [Key] take the keys. The others take the arguments, and can be
// strings, []byte, numbers, bools, a [time.Duration] (given in milliseconds), or
// an [encoding.TextUnmarshaler]. A pointer is optional, and a slice takes all
// that remain. When one is missing, malformed or left over, the function does not
// run, and the caller gets an error that names the field: in snake case, or as a
// `tenon:"name"` tag spells it.
//
// Out becomes the reply:
//
//	string, []byte          bulk string
//	integers, floats, bool  integer, double, boolean
//	nil, a nil pointer      null
//	slice, array            array
//	map                     map, in order of key
//	struct                  map of its exported fields, named as those of In are
//	Value                   what it holds
//
// [Status], [Set], [Map], [BigNumber], [Verbatim] and [Error] give RESP3's other
// shapes. A time.Duration or an [encoding.TextMarshaler] is sent as it is taken.
//
// A returned error becomes an error reply (see [Error]) and, unless the function
// is [NotAtomic], undoes its writes.
func Register[In, Out any](name string, run func(*Call, In) (Out, error), options ...Option) {
	plan, inputErr := planInput(reflect.TypeFor[In]())
	encode, outputErr := encoderFor(reflect.TypeFor[Out]())
	if err := cmp.Or(inputErr, outputErr); err != nil && library.err == nil {
		library.err = fmt.Errorf("tenon.Register(%q): %w", name, err)
	}
	type frame struct {
		in  In
		out Out
	}
	var frames scratch[frame]
	f := &function{name: name, flags: []Flag{atomic}}
	f.run = func(c *Call, input Value, out []byte) (_ []byte, err error) {
		v := frames.take()
		if err = plan.fill(unsafe.Pointer(&v.in), input); err != nil {
			err = Errorf("ERR Function '%s': %v", name, err)
		} else if v.out, err = run(c, v.in); err == nil {
			out, err = encode(out, unsafe.Pointer(&v.out), 0)
		}
		frames.give(v)
		return out, err
	}
	for _, option := range options {
		option.apply(f)
	}
	library.functions = append(library.functions, f)
}

// Option is a [Flag] or a [Description].
type Option interface{ apply(*function) }

// Description is the text that FUNCTION LIST shows for a function.
type Description string

func (d Description) apply(f *function) { f.description = string(d) }

// Flag is something that a function declares about itself.
type Flag string

// The flags. All but NotAtomic mean what they mean in Redis.
const (
	// NoWrites refuses the function's writes, and lets FCALL_RO and replicas run it.
	NoWrites Flag = "no-writes"
	// AllowOOM lets the function run when the server is out of memory.
	AllowOOM Flag = "allow-oom"
	// AllowStale lets the function run on a replica that has lost its primary.
	AllowStale Flag = "allow-stale"
	// NoCluster and AllowCrossSlotKeys are accepted, and change nothing.
	NoCluster          Flag = "no-cluster"
	AllowCrossSlotKeys Flag = "allow-cross-slot-keys"
	// NotAtomic keeps the writes of a call that returns an error. A panic or a
	// kill still undoes them.
	NotAtomic Flag = "not-atomic"

	atomic Flag = "atomic"
)

func (flag Flag) apply(f *function) {
	if flag == NotAtomic {
		f.flags = slices.DeleteFunc(f.flags, func(held Flag) bool { return held == atomic })
	} else {
		f.flags = append(f.flags, flag)
	}
}

// describe appends the library's manifest, or the error that fails its load.
func describe(out []byte) []byte {
	if library.err != nil {
		return appendError(out, library.err)
	}
	if len(library.functions) == 0 {
		return appendError(out, errors.New("no functions are registered: call tenon.Register from init, because main never runs"))
	}
	var functions []any
	for _, f := range library.functions {
		functions = append(functions, Map{"name", f.name, "description", f.description, "flags", f.flags})
	}
	out, _ = appendAny(out, Map{"library", library.name, "functions", functions}, 0) // all of it is text
	return out
}
