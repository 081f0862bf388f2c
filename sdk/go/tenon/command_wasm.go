package tenon

import "unsafe"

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
	for i, list := 0, args; i < len(list); i++ {
		if n >= len(words) {
			return c.doByCopying(command, args)
		}
		switch arg := list[i].(type) {
		case Key:
			putReference(n, string(arg))
		case string:
			putReference(n, arg)
		case []byte:
			putReference(n, unsafe.String(unsafe.SliceData(arg), len(arg)))
		case int:
			put(n, KindInt, uint64(arg))
		case int64:
			put(n, KindInt, uint64(arg))
		case float64:
			put(n, KindFloat, *(*uint64)(unsafe.Pointer(&arg)))
		case []string:
			n = putReferences(n, arg) - 1
		case []Key:
			n = putReferences(n, *(*[]string)(unsafe.Pointer(&arg))) - 1
		case Value:
			if arg.raw == "" || Kind(arg.raw[0]) != KindString {
				return c.doByCopying(command, args)
			}
			putReference(n, arg.raw[headerSize:])
		case []any:
			if i < len(list)-1 {
				return c.doByCopying(command, args)
			}
			list, i, n = arg, -1, n-1
		default:
			return c.doByCopying(command, args)
		}
		n++
	}
	if n > len(words) {
		return c.doByCopying(command, args)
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
func put(n int, kind Kind, bits uint64) { putWord(unsafe.Pointer(&words[n]), kind, bits) }

//go:nosplit
func putReference(n int, text string) {
	put(n, kindReference, uint64(uintptr(unsafe.Pointer(unsafe.StringData(text))))|uint64(len(text))<<32)
}

// putReferences returns the next n. It puts nothing if that is too high.
//
//go:nosplit
func putReferences(n int, texts []string) int {
	if n+len(texts) <= len(words) {
		for i, text := range texts {
			putReference(n+i, text)
		}
	}
	return n + len(texts)
}
