package rdb

import (
	"errors"
	"fmt"
	"io"
)

// The causes of an Error, for errors.Is. Input that ends early gives
// io.ErrUnexpectedEOF, and a reader's own errors are passed on.
var (
	// ErrDamaged is for input that no server would have written.
	ErrDamaged = errors.New("damaged data")
	// ErrUnsupported is for sound input that Tenon cannot hold.
	ErrUnsupported = errors.New("not supported")
)

// Error says where and why reading stopped.
type Error struct {
	// Offset is how many bytes had been read.
	Offset int64
	// Key is the key whose value was being read, or nil. It is in the database DB.
	Key []byte
	DB  int
	Err error
}

func (e *Error) Error() string {
	if e.Key == nil {
		return fmt.Sprintf("offset %d: %v", e.Offset, e.Err)
	}
	return fmt.Sprintf("offset %d, key %.200q in database %d: %v", e.Offset, e.Key, e.DB, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// failure carries an error from wherever it is found up to decoder.run, as a panic.
// Nearly every line of the decoder can fail, and none can do anything about it.
type failure struct{ err error }

func fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	panic(failure{err})
}

func damaged(what string) { fail(fmt.Errorf("%w: %s", ErrDamaged, what)) }

func unsupported(format string, args ...any) {
	fail(fmt.Errorf("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...)))
}
