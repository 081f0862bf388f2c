// Package abi is the server's side of the messages that it exchanges with a
// guest, as docs/abi.md defines them. It knows nothing of how they travel.
package abi

import (
	"encoding/binary"
	"math"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

// A value starts with one of RESP3's type bytes.
const (
	tagNull      = '_'
	tagBool      = '#'
	tagInt       = ':'
	tagDouble    = ','
	tagBulk      = '$'
	tagStatus    = '+'
	tagError     = '-'
	tagBigNumber = '('
	tagVerbatim  = '='
	tagArray     = '*'
	tagMap       = '%'
	tagSet       = '~'
	// tagReference is only for requests.
	tagReference = '&'
)

const (
	headerSize = 5 // a tag and a length
	wordSize   = 9 // a tag and a number
	formatSize = len("txt:")
)

// encoder is the resp.Writer of a message to a guest.
type encoder struct {
	bytes []byte
	call  *functions.Call // whose memory limit bounds the message
	limit int             // the size up to which that is known to allow it
	full  bool
}

var _ resp.Writer = (*encoder)(nil)

func (e *encoder) reset(call *functions.Call) {
	e.bytes, e.call, e.limit, e.full = e.bytes[:0], call, smallMessage, false
}

// fits reports whether the message can have a size. Once it cannot, it is full,
// and strings are dropped.
func (e *encoder) fits(size int) bool {
	if size > e.limit && !e.full {
		e.limit = min(e.call.Headroom(), MaxMessage)
		e.full = size > e.limit
	}
	return !e.full
}

func (e *encoder) Protocol() resp.Protocol { return resp.RESP3 }
func (e *encoder) Full() bool              { return e.full || len(e.bytes) > e.limit && !e.fits(len(e.bytes)) }

func (e *encoder) Status(text string)      { writeString(e, tagStatus, text) }
func (e *encoder) Error(text string)       { writeString(e, tagError, text) }
func (e *encoder) Bulk(data []byte)        { writeString(e, tagBulk, data) }
func (e *encoder) BulkString(data string)  { writeString(e, tagBulk, data) }
func (e *encoder) BigNumber(digits string) { writeString(e, tagBigNumber, digits) }
func (e *encoder) Verbatim(format, text string) {
	writeString(e, tagVerbatim, (format + "   ")[:formatSize-1]+":"+text)
}

func (e *encoder) Null()            { e.bytes = append(e.bytes, tagNull) }
func (e *encoder) NullArray()       { e.Null() }
func (e *encoder) Int(n int64)      { e.word(tagInt, uint64(n)) }
func (e *encoder) Double(f float64) { e.word(tagDouble, math.Float64bits(f)) }
func (e *encoder) Array(n int)      { e.header(tagArray, n) }
func (e *encoder) Map(pairs int)    { e.header(tagMap, pairs) }
func (e *encoder) Set(n int)        { e.header(tagSet, n) }

func (e *encoder) Bool(b bool) {
	if b {
		e.bytes = append(e.bytes, tagBool, 1)
	} else {
		e.bytes = append(e.bytes, tagBool, 0)
	}
}

func (e *encoder) word(tag byte, bits uint64) {
	e.bytes = binary.LittleEndian.AppendUint64(append(e.bytes, tag), bits)
}

func (e *encoder) header(tag byte, n int) {
	e.bytes = append(e.bytes, tag, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
}

func writeString[T string | []byte](e *encoder, tag byte, text T) {
	need := len(e.bytes) + headerSize + len(text)
	if need > e.limit && !e.fits(need) {
		return
	}
	if need > cap(e.bytes) { // append's quarter steps would copy a huge reply five times over
		e.bytes = append(make([]byte, 0, max(need, 2*len(e.bytes))), e.bytes...)
	}
	e.header(tag, len(text))
	e.bytes = append(e.bytes, text...)
}
