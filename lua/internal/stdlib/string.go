package stdlib

import (
	"math"

	"github.com/tenon-server/tenon/lua/internal/vm"
)

var stringLibrary = library(map[string]vm.Native{
	"byte":    stringBytes,
	"char":    stringOfBytes,
	"dump":    dump,
	"find":    find,
	"format":  format,
	"gfind":   matchAll,
	"gmatch":  matchAll,
	"gsub":    substitute,
	"len":     func(t *vm.Thread) int { return t.ReturnInt(len(t.StringArg(1))) },
	"lower":   changeCase('A'),
	"match":   match,
	"rep":     repeat,
	"reverse": reverse,
	"sub":     substring,
	"upper":   changeCase('a'),
})

// fromStart turns a position that counts from the end of s, which is a negative
// one, into one that counts from its start.
func fromStart(position int, s string) int {
	if position < 0 {
		return max(position+len(s)+1, 0)
	}
	return position
}

// between returns the bytes of s from one position to another.
func between(s string, first, last int) string {
	first, last = max(first, 1), min(last, len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func substring(t *vm.Thread) int {
	s := t.StringArg(1)
	return t.ReturnString(between(s, fromStart(t.IntegerArg(2), s), fromStart(t.OptionalInteger(3, -1), s)))
}

func stringBytes(t *vm.Thread) int {
	s := t.StringArg(1)
	first := fromStart(t.OptionalInteger(2, 1), s)
	s = between(s, first, fromStart(t.OptionalInteger(3, first), s))
	if s != "" && !t.Fits(len(s)) {
		t.Errorf("stack overflow (string slice too long)")
	}
	t.Work(20 * len(s))
	for i := range len(s) {
		t.Push(t.Int(int(s[i])))
	}
	return len(s)
}

func stringOfBytes(t *vm.Thread) int {
	text := t.OpenBuffer()
	for i := range t.Count() {
		c := t.IntArg(i + 1)
		t.ArgCheck(0 <= c && c <= math.MaxUint8, i+1, "invalid value")
		text.AddByte(byte(c))
	}
	return t.Return(text.Close())
}

// dump gives only the signature of a binary chunk. As in Redis, nothing loads one.
func dump(t *vm.Thread) int {
	if t.FunctionArg(1).IsG {
		t.Errorf("unable to dump given function")
	}
	return t.ReturnString("\x1bLua")
}

// changeCase returns the function that changes the case of the 26 letters from first.
func changeCase(first byte) vm.Native {
	return func(t *vm.Thread) int {
		s, text := t.StringArg(1), t.OpenBuffer()
		text.Add(s)
		for i, c := range text.Bytes {
			if t.Work(2); c-first < 26 {
				text.Bytes[i] ^= 'a' - 'A'
			}
		}
		return t.Return(text.Close())
	}
}

func reverse(t *vm.Thread) int {
	s, text := t.StringArg(1), t.OpenBuffer()
	text.Grow(len(s))
	for i := len(s) - 1; i >= 0; i-- {
		t.Work(2)
		text.Bytes = append(text.Bytes, s[i])
	}
	return t.Return(text.Close())
}

func repeat(t *vm.Thread) int {
	s, text := t.StringArg(1), t.OpenBuffer()
	size := len(s) * max(t.IntArg(2), 0)
	if text.Grow(size); size > 0 {
		text.Add(s)
	}
	for len(text.Bytes) < size {
		text.Add(text.Text()[:min(len(text.Bytes), size-len(text.Bytes))])
	}
	return t.Return(text.Close())
}
