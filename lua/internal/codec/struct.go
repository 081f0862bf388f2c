package codec

import (
	"math"
	"strings"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

var structFunctions = map[string]vm.Native{"pack": packStruct, "unpack": unpackStruct, "size": structSize}

// layout reads a format, an option at a time. Its sizes and its default byte
// order are those of x86-64, so that data reads the same on every server.
type layout struct {
	thread    *vm.Thread
	format    string
	bigEndian bool
	alignment int

	option byte
	size   int // of the option's field; zero if it has none, or none that is fixed
}

func newLayout(t *vm.Thread) layout {
	return layout{thread: t, format: vm.CString(t.StringArg(1)), alignment: 1}
}

func (l *layout) next() bool {
	if l.thread.Work(valueWork); l.format == "" {
		return false
	}
	l.option, l.format, l.size = l.format[0], l.format[1:], 0
	switch l.option {
	case 'b', 'B', 'x':
		l.size = 1
	case 'h', 'H':
		l.size = 2
	case 'f':
		l.size = 4
	case 'l', 'L', 'T', 'd':
		l.size = 8
	case 'c':
		l.size = l.count(1)
	case 'i', 'I':
		const widest = 32
		if l.size = l.count(4); l.size > widest {
			l.thread.Errorf("integral size %d is larger than limit of %d", l.size, widest)
		}
	}
	return true
}

// count reads the number after an option, if it has one.
func (l *layout) count(otherwise int) int {
	if l.format == "" || l.format[0]-'0' > 9 {
		return otherwise
	}
	n := 0
	for ; l.format != "" && l.format[0]-'0' <= 9; l.format = l.format[1:] {
		if n = n*10 + int(l.format[0]-'0'); n > math.MaxInt32 {
			l.thread.Errorf("integral size overflow")
		}
	}
	return n
}

// padding returns the bytes that align the field, were it to start at offset.
func (l *layout) padding(offset int) int {
	if l.size == 0 || l.option == 'c' {
		return 0
	}
	unit := min(l.size, l.alignment)
	return (unit - offset&(unit-1)) & (unit - 1)
}

func (l *layout) isInteger() bool { return strings.IndexByte("bBhHlLTiI", l.option) >= 0 }

// control applies an option that is not a field.
func (l *layout) control() {
	switch l.option {
	case ' ':
	case '<', '>':
		l.bigEndian = l.option == '>'
	case '!':
		if l.alignment = l.count(8); l.alignment == 0 || l.alignment&(l.alignment-1) != 0 {
			l.thread.Errorf("alignment %d is not a power of 2", l.alignment)
		}
	default:
		l.thread.ArgError(1, "invalid format option '"+string([]byte{l.option})+"'")
	}
}

// shift returns how far up the field's byte i belongs in its value.
func (l *layout) shift(i int) int {
	if l.bigEndian {
		i = l.size - 1 - i
	}
	return 8 * i
}

func (l *layout) write(out *vm.Buffer, bits uint64) {
	for i := range l.size {
		out.AddByte(byte(bits >> l.shift(i)))
	}
}

func (l *layout) read(field string) (bits uint64) {
	for i := range l.size {
		bits |= uint64(field[i]) << l.shift(i)
	}
	return bits
}

func packStruct(t *vm.Thread) int {
	l, out := newLayout(t), t.OpenBuffer()
	t.Push(vm.Nil) // so that errors call a missing value nil
	arg := 1
	nextArg := func() int {
		arg++
		return arg
	}
	for l.next() {
		for range l.padding(len(out.Bytes)) {
			out.AddByte(0)
		}
		switch {
		case l.isInteger():
			l.write(out, number.Uint64(t.NumberArg(nextArg())))
		case l.option == 'f':
			l.write(out, uint64(math.Float32bits(float32(t.NumberArg(nextArg())))))
		case l.option == 'd':
			l.write(out, math.Float64bits(t.NumberArg(nextArg())))
		case l.option == 'x':
			out.AddByte(0)
		case l.option == 's':
			out.Add(t.StringArg(nextArg()))
			out.AddByte(0)
		case l.option == 'c':
			s := t.StringArg(nextArg())
			if t.ArgCheck(len(s) >= l.size, arg+1, "string too short"); l.size > 0 {
				s = s[:l.size]
			}
			out.Add(s)
		default:
			l.control()
		}
	}
	return t.Return(out.Close())
}

func unpackStruct(t *vm.Thread) int {
	l, data := newLayout(t), t.StringArg(2)
	offset := t.OptionalInteger(3, 1) - 1
	t.ArgCheck(offset != -1, 3, "offset must be 1 or greater")
	args := t.Count()
	field := func() string {
		t.ArgCheck(offset >= 0 && l.size >= 0 && l.size <= len(data)-offset, 2, "data string too short")
		return data[offset : offset+l.size]
	}
	for ; l.next(); offset += l.size {
		offset += l.padding(offset)
		bytes := field()
		if !t.Fits(2) {
			t.Errorf("stack overflow (too many results)")
		}
		switch {
		case l.isInteger() && l.option >= 'a':
			t.ReturnNumber(float64(signExtend(l.read(bytes), l.size)))
		case l.isInteger():
			t.ReturnNumber(float64(l.read(bytes)))
		case l.option == 'f':
			t.ReturnNumber(float64(math.Float32frombits(uint32(l.read(bytes)))))
		case l.option == 'd':
			t.ReturnNumber(math.Float64frombits(l.read(bytes)))
		case l.option == 'c':
			if l.size == 0 {
				l.size = previousSize(t, t.Count() > args)
			}
			t.ReturnString(field())
		case l.option == 's':
			s := vm.CString(data[offset:])
			if l.size = len(s) + 1; offset+l.size > len(data) {
				t.Errorf("unfinished string in data")
			}
			t.ReturnString(s)
		case l.option != 'x':
			l.control()
		}
	}
	t.ReturnInt(offset + 1)
	return t.Count() - args
}

// previousSize takes back the last result, which is the length of a "c0".
func previousSize(t *vm.Thread, hasResult bool) int {
	size, ok := t.ToNumber(t.Arg(t.Count()))
	if !hasResult || !ok {
		t.Errorf("format 'c0' needs a previous size")
	}
	t.Pop()
	return int(number.Uint64(size))
}

func structSize(t *vm.Thread) int {
	l, size := newLayout(t), 0
	for ; l.next(); size += l.size {
		size += l.padding(size)
		t.ArgCheck(l.option != 's', 1, "option 's' has no fixed size")
		t.ArgCheck(l.option != 'c' || l.size > 0, 1, "option 'c0' has no fixed size")
		if number.DigitValue(l.option) >= 36 {
			l.control()
		}
	}
	return t.ReturnInt(size)
}
