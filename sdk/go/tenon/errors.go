package tenon

import (
	"errors"
	"fmt"
	"strings"
)

// Error is an error reply. Its text starts with a code, such as ERR, WRONGTYPE or
// one of the function's own.
//
// A command's error is an Error. One that a function returns reaches the caller
// as it is, and an error that wraps one gets its code. Any other gets ERR.
type Error string

// Errorf formats an Error. The format starts with the code.
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

func (e Error) Error() string { return string(e) }

// Code returns the first word of the error.
func (e Error) Code() string {
	code, _, _ := strings.Cut(string(e), " ")
	return code
}

var (
	// ErrNil is the error for reading nil as a number.
	ErrNil = errors.New("the reply is nil")
	// ErrCallEnded is the error for using a [Call] after its function returned.
	ErrCallEnded = errors.New("the call has ended")
)

func appendError(out []byte, err error) []byte {
	text := err.Error()
	var reply Error
	if !errors.As(err, &reply) {
		text = "ERR " + text
	} else if code := reply.Code(); Error(text).Code() != code {
		text = code + " " + text
	}
	return appendText(out, KindError, text)
}
