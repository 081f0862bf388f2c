package tenon

import (
	"time"
	"unsafe"
)

// kindReference is a string in a request that is given by its address and length.
const kindReference Kind = '&'

// words holds a request in which every argument is a kind and a number.
var words [128][wordSize]byte

// do sends the usual arguments without copying them, and with no call: in WebAssembly one
// costs more than an argument does.
//
// Nor may there be one, other than to a nosplit function, before the server has the request.
// It could move the stack, where some of the strings are, or switch goroutines.
func (c *Call) do(command string, args []any) (Value, error) {
	g, n := &instance, 1
	if g.current != c || g.mu.held {
		return c.doByCopying(command, args)
	}
	putReference(0, command)
	for rest := args; len(rest) > 0; n++ {
		arg := rest[0]
		if rest = rest[1:]; n == len(words) {
			return c.doByCopying(command, args)
		}
		to := unsafe.Pointer(&words[n])
		if key, ok := arg.(Key); ok { // each test is one comparison, where a switch would read the type
			putReference(n, string(key))
		} else if text, ok := arg.(string); ok {
			putReference(n, text)
		} else if i, ok := arg.(int64); ok {
			putWord(to, KindInt, uint64(i))
		} else if f, ok := arg.(float64); ok {
			putWord(to, KindFloat, *(*uint64)(unsafe.Pointer(&f)))
		} else if i, ok := arg.(int); ok {
			putWord(to, KindInt, uint64(i))
		} else if list, ok := arg.([]any); ok && len(rest) == 0 {
			rest, n = list, n-1
		} else if texts, ok := textsOf(arg); ok && n+len(texts) <= len(words) {
			for i, text := range texts {
				putReference(n+i, text)
			}
			n += len(texts) - 1
		} else if bytes, ok := arg.([]byte); ok {
			putReference(n, unsafe.String(unsafe.SliceData(bytes), len(bytes)))
		} else if v, ok := arg.(Value); ok && v.raw != "" && Kind(v.raw[0]) == KindString {
			putReference(n, v.raw[headerSize:])
		} else if d, ok := arg.(time.Duration); ok && d%time.Millisecond == 0 {
			putWord(to, KindInt, uint64(d/time.Millisecond))
		} else {
			return c.doByCopying(command, args)
		}
	}
	length := hostCommand(&words[0][0], uint32(n*wordSize), g.next(), g.room())
	if length <= g.room() {
		return g.take(length).checked()
	}
	g.mu.Lock()
	reply := g.read(length)
	g.mu.Unlock()
	return reply.checked()
}

//go:nosplit
func putReference(n int, text string) {
	address := uint64(uintptr(unsafe.Pointer(unsafe.StringData(text))))
	putWord(unsafe.Pointer(&words[n]), kindReference, address|uint64(len(text))<<32)
}

//go:nosplit
func textsOf(arg any) ([]string, bool) {
	if keys, ok := arg.([]Key); ok {
		return *(*[]string)(unsafe.Pointer(&keys)), true
	}
	texts, ok := arg.([]string)
	return texts, ok
}
