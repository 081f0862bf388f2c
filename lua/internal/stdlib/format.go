package stdlib

import (
	"math"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// directive is one "%…" of a format. Go's fmt differs from C's printf in most of
// the corners, so it is no help here.
type directive struct {
	flags     string
	width     int
	precision int // -1 if there is none
	verb      byte
}

// longestNumber is room for the largest float with 99 decimals.
const longestNumber = 512

func format(t *vm.Thread) int {
	rest, text := t.StringArg(1), t.OpenBuffer()
	for arg := 1; ; {
		literal, after, found := strings.Cut(rest, "%")
		t.Work(100 + len(literal))
		if text.Add(literal); !found {
			return t.Return(text.Close())
		}
		if rest, found = strings.CutPrefix(after, "%"); found {
			text.AddByte('%')
			continue
		}
		arg++
		t.ArgCheck(arg <= t.Count(), arg, "no value")
		var d directive
		rest = d.parse(t, rest)
		d.write(t, text, arg)
	}
}

func (d *directive) parse(t *vm.Thread, format string) (rest string) {
	for rest = format; rest != "" && strings.IndexByte("-+ #0", rest[0]) >= 0; {
		rest = rest[1:]
		t.Work(4)
	}
	if d.flags = format[:len(format)-len(rest)]; len(d.flags) > 5 {
		t.Errorf("invalid format (repeated flags)")
	}
	d.width, rest = twoDigits(rest)
	if d.precision = -1; strings.HasPrefix(rest, ".") {
		d.precision, rest = twoDigits(rest[1:])
	}
	if rest == "" {
		return ""
	}
	if d.verb = rest[0]; d.verb-'0' <= 9 {
		t.Errorf("invalid format (width or precision too long)")
	}
	return rest[1:]
}

func twoDigits(text string) (n int, rest string) {
	for i := 0; i < 2 && text != "" && text[0]-'0' <= 9; i++ {
		n, text = n*10+int(text[0]-'0'), text[1:]
	}
	return n, text
}

func (d *directive) has(flag byte) bool {
	return d.flags != "" && strings.IndexByte(d.flags, flag) >= 0
}

func (d *directive) write(t *vm.Thread, text *vm.Buffer, arg int) {
	switch d.verb {
	case 'd', 'i':
		n := number.Int64(t.NumberArg(arg))
		magnitude := uint64(n)
		if n < 0 {
			magnitude = -magnitude
		}
		d.writeInteger(text, d.sign(n < 0), magnitude, 10)
	case 'u':
		d.writeInteger(text, "", number.Uint64(t.NumberArg(arg)), 10)
	case 'o':
		d.writeInteger(text, "", number.Uint64(t.NumberArg(arg)), 8)
	case 'x', 'X':
		n, prefix := number.Uint64(t.NumberArg(arg)), ""
		if n != 0 && d.has('#') {
			prefix = "0" + string(d.verb)
		}
		d.writeInteger(text, prefix, n, 16)
	case 'e', 'E', 'f', 'g', 'G':
		d.writeFloat(text, t.NumberArg(arg))
	case 'c':
		start := len(text.Bytes)
		text.AddByte(byte(number.Int32(t.NumberArg(arg))))
		d.pad(text, start, 0, false)
		text.Bytes = text.Bytes[:start+len(vm.CString(text.Text()[start:]))]
	case 's':
		d.writeString(text, t.StringArg(arg))
	case 'q':
		quote(t, text, t.StringArg(arg))
	default:
		t.Errorf("invalid option '%%%s' to 'format'", vm.CString(string([]byte{d.verb})))
	}
}

func (d *directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (d *directive) writeInteger(text *vm.Buffer, prefix string, n uint64, base int) {
	text.Grow(longestNumber)
	start := len(text.Bytes)
	text.Add(prefix)
	first := len(text.Bytes)
	if n != 0 || d.precision != 0 {
		text.Bytes = strconv.AppendUint(text.Bytes, n, base)
	}
	zeros := d.precision - (len(text.Bytes) - first)
	if base == 8 && d.has('#') && (n != 0 || d.precision == 0) {
		zeros = max(zeros, 1)
	}
	insertBytes(text, first, '0', zeros)
	d.capitalize(text.Bytes[first:])
	d.pad(text, start, len(prefix), d.precision < 0)
}

func (d *directive) writeFloat(text *vm.Buffer, f float64) {
	text.Grow(longestNumber)
	start, sign, precision := len(text.Bytes), d.sign(math.Signbit(f)), d.precision
	if precision < 0 {
		precision = 6
	}
	text.Add(sign)
	text.Bytes = number.AppendFormat(text.Bytes, math.Abs(f), d.verb|0x20, precision, d.has('#'))
	d.capitalize(text.Bytes[start:])
	d.pad(text, start, len(sign), !math.IsNaN(f) && !math.IsInf(f, 0))
}

// writeString stops at a zero byte, except in a long string with no precision,
// which Lua does not hand to C.
func (d *directive) writeString(text *vm.Buffer, s string) {
	if d.precision >= 0 {
		s = vm.CString(s[:min(len(s), d.precision)])
	} else if len(s) < 100 {
		s = vm.CString(s)
	}
	start := len(text.Bytes)
	text.Add(s)
	d.pad(text, start, 0, false)
}

func (d *directive) capitalize(digits []byte) {
	for i, c := range digits {
		if d.verb < 'a' && c >= 'a' {
			digits[i] -= 'a' - 'A'
		}
	}
}

// pad widens the text from start on. Zeros, where they may be used, follow a prefix.
func (d *directive) pad(text *vm.Buffer, start, prefix int, mayUseZeros bool) {
	switch missing := d.width - (len(text.Bytes) - start); {
	case d.has('-'):
		insertBytes(text, len(text.Bytes), ' ', missing)
	case d.has('0') && mayUseZeros:
		insertBytes(text, start+prefix, '0', missing)
	default:
		insertBytes(text, start, ' ', missing)
	}
}

func insertBytes(text *vm.Buffer, at int, c byte, count int) {
	if count <= 0 {
		return
	}
	text.Grow(count)
	text.Bytes = text.Bytes[:len(text.Bytes)+count]
	copy(text.Bytes[at+count:], text.Bytes[at:])
	for i := range count {
		text.Bytes[at+i] = c
	}
}

// quote writes s so that Lua reads it back.
func quote(t *vm.Thread, text *vm.Buffer, s string) {
	text.AddByte('"')
	for i := range len(s) {
		t.Work(4)
		switch c := s[i]; c {
		case '\r':
			text.Add(`\r`)
		case 0:
			text.Add(`\000`)
		case '"', '\\', '\n':
			text.AddByte('\\')
			text.AddByte(c)
		default:
			text.AddByte(c)
		}
	}
	text.AddByte('"')
}
