package resp

import (
	"slices"
	"strconv"

	"github.com/tidwall/redcon"
)

// Buffer is a Writer that encodes replies as bytes.
type Buffer struct {
	// Bytes holds what has been written. The owner may drain or truncate it.
	Bytes []byte
	// Version is the protocol to encode. Zero means RESP2.
	Version Protocol
	// Limit, if positive, is the size past which strings are dropped. The
	// contents of a buffer that is Full are not valid RESP.
	Limit int
	// Poll, if set, is called while a huge buffer is being moved. If it returns false
	// the string in hand is dropped, and the owner must discard the reply.
	Poll func() bool
	// Allocate, if set, gives the empty buffers to grow into.
	Allocate func(capacity int) []byte
}

var _ Writer = (*Buffer)(nil)

// Protocol implements Writer.
func (b *Buffer) Protocol() Protocol { return max(b.Version, RESP2) }

// Full implements Writer.
func (b *Buffer) Full() bool { return b.Limit > 0 && len(b.Bytes) > b.Limit }

// Status implements Writer. Line breaks become spaces.
func (b *Buffer) Status(text string) {
	if text == "OK" {
		b.Bytes = redcon.AppendOK(b.Bytes)
		return
	}
	b.Bytes = redcon.AppendString(b.Bytes, text)
}

// Error implements Writer. Line breaks become spaces.
func (b *Buffer) Error(text string) { b.Bytes = redcon.AppendError(b.Bytes, text) }

// Int implements Writer.
func (b *Buffer) Int(n int64) { b.Bytes = redcon.AppendInt(b.Bytes, n) }

// Bulk implements Writer.
func (b *Buffer) Bulk(data []byte) {
	if b.reserve(len(data)) {
		b.Bytes = redcon.AppendBulk(b.Bytes, data)
	}
}

// BulkString implements Writer.
func (b *Buffer) BulkString(data string) {
	if b.reserve(len(data)) {
		b.Bytes = redcon.AppendBulkString(b.Bytes, data)
	}
}

// Null implements Writer.
func (b *Buffer) Null() { b.literal("$-1\r\n", "_\r\n") }

// NullArray implements Writer.
func (b *Buffer) NullArray() { b.literal("*-1\r\n", "_\r\n") }

// Bool implements Writer.
func (b *Buffer) Bool(value bool) {
	if value {
		b.literal(":1\r\n", "#t\r\n")
	} else {
		b.literal(":0\r\n", "#f\r\n")
	}
}

// Double implements Writer.
func (b *Buffer) Double(f float64) {
	if b.Version == RESP3 {
		b.Bytes = append(AppendFloat(append(b.Bytes, ','), f), '\r', '\n')
		return
	}
	var text [MaxFloatLen]byte
	b.Bytes = redcon.AppendBulk(b.Bytes, AppendFloat(text[:0], f))
}

// BigNumber implements Writer.
func (b *Buffer) BigNumber(digits string) {
	if b.Version != RESP3 {
		b.BulkString(digits)
		return
	}
	start := len(b.Bytes)
	b.Status(digits)
	b.Bytes[start] = '('
}

// Verbatim implements Writer.
func (b *Buffer) Verbatim(format, text string) {
	if b.Version != RESP3 {
		b.BulkString(text)
		return
	}
	if b.reserve(len(text)) {
		b.header('=', len("txt:")+len(text))
		b.Bytes = append(b.Bytes, (format + "   ")[:3]...)
		b.Bytes = append(append(append(b.Bytes, ':'), text...), '\r', '\n')
	}
}

// Array implements Writer.
func (b *Buffer) Array(n int) { b.Bytes = redcon.AppendArray(b.Bytes, n) }

// Map implements Writer.
func (b *Buffer) Map(pairs int) { b.aggregate('%', pairs, 2*pairs) }

// Set implements Writer.
func (b *Buffer) Set(n int) { b.aggregate('~', n, n) }

// Push starts an out-of-band message of n values. Only a connection can carry
// one, so it is not part of Writer.
func (b *Buffer) Push(n int) { b.aggregate('>', n, n) }

func (b *Buffer) aggregate(kind byte, n, flat int) {
	if b.Version == RESP3 {
		b.header(kind, n)
	} else {
		b.Array(flat)
	}
}

func (b *Buffer) header(kind byte, n int) {
	b.Bytes = append(strconv.AppendInt(append(b.Bytes, kind), int64(n), 10), '\r', '\n')
}

func (b *Buffer) literal(resp2, resp3 string) {
	if b.Version == RESP3 {
		b.Bytes = append(b.Bytes, resp3...)
	} else {
		b.Bytes = append(b.Bytes, resp2...)
	}
}

// reserve makes room for a string of n bytes, unless the buffer is full. It
// doubles the buffer, because append's quarter steps copy a huge reply five
// times over.
func (b *Buffer) reserve(n int) bool {
	const framing = 32
	if b.Full() {
		return false
	}
	if need := len(b.Bytes) + n + framing; need > cap(b.Bytes) {
		return b.grow(max(need, 2*len(b.Bytes)))
	}
	return true
}

func (b *Buffer) grow(capacity int) bool {
	const bytesPerPoll = 4 << 20
	var grown []byte
	if b.Allocate != nil {
		grown = b.Allocate(capacity)
	} else {
		grown = make([]byte, 0, capacity)
	}
	for chunk := range slices.Chunk(b.Bytes, bytesPerPoll) {
		if len(grown) > 0 && b.Poll != nil && !b.Poll() {
			return false
		}
		grown = append(grown, chunk...)
	}
	b.Bytes = grown
	return true
}

// AppendCommand appends args as a request.
func AppendCommand(dst []byte, args ...[]byte) []byte {
	dst = redcon.AppendArray(dst, len(args))
	for _, arg := range args {
		dst = redcon.AppendBulk(dst, arg)
	}
	return dst
}
