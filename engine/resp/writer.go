// Package resp is the Redis protocol: the interface that replies are written
// to, its RESP2 and RESP3 encoder, the request parser, and Redis's spelling of
// numbers.
package resp

import "fmt"

// Protocol is a version of RESP.
type Protocol uint8

// The protocol versions that HELLO and redis.setresp choose between.
const (
	RESP2 Protocol = 2
	RESP3 Protocol = 3
)

// Writer receives one reply, in RESP3's terms. A socket's buffer, a Lua value
// and a guest's memory each implement it, so a reply is never encoded only to
// be parsed again.
//
// An aggregate is its header followed by that many values (twice as many for a
// map). A Writer copies what it keeps: arguments are valid only during the call.
type Writer interface {
	// Protocol tells the few commands whose reply has another shape in each
	// version which one to write. A RESP2 writer translates everything else.
	Protocol() Protocol
	// Full reports that the reply outgrew its limit and is being dropped. A
	// loop that the data does not bound, such as SRANDMEMBER's, must check it.
	Full() bool

	Status(text string)
	// Error writes an error as a value. Its text starts with the error code.
	Error(text string)
	Int(n int64)
	Bulk(data []byte)
	BulkString(data string)
	Null()
	// NullArray is the null that RESP2 spells as an array.
	NullArray()
	Bool(b bool)
	Double(f float64)
	BigNumber(digits string)
	// Verbatim writes text with a three-letter format, such as "txt".
	Verbatim(format, text string)

	Array(n int)
	Map(pairs int)
	Set(n int)
}

// Error is an error reply. Its text starts with a code, such as ERR or
// WRONGTYPE, and reaches the client as it is.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf formats an Error. The format starts with the error code.
func Errorf(format string, args ...any) error {
	return Error(fmt.Sprintf(format, args...))
}

// Field writes the name of a map's entry, and returns w for its value.
func Field(w Writer, name string) Writer {
	w.BulkString(name)
	return w
}

// StatusSet writes a set of words, such as flags.
func StatusSet(w Writer, words []string) {
	w.Set(len(words))
	for _, word := range words {
		w.Status(word)
	}
}

// Strings writes an array of strings.
func Strings(w Writer, items []string) {
	w.Array(len(items))
	for _, item := range items {
		w.BulkString(item)
	}
}
