// Package arg parses the arguments that several families of commands share, with
// Redis's error texts.
package arg

import (
	"math"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// The errors that many commands give.
const (
	ErrSyntax      resp.Error = "ERR syntax error"
	ErrNotInteger  resp.Error = "ERR value is not an integer or out of range"
	ErrNotFloat    resp.Error = "ERR value is not a valid float"
	ErrNotPositive resp.Error = "ERR value is out of range, must be positive"
	ErrNoSuchKey   resp.Error = "ERR no such key"
	ErrTooLong     resp.Error = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"
)

// Int parses a 64-bit integer.
func Int(text []byte) (int, error) { return IntOr(text, math.MinInt, ErrNotInteger) }

// IntOr parses an integer that is at least least, or returns err.
func IntOr(text []byte, least int, err error) (int, error) {
	n, ok := resp.ParseInt(text)
	if !ok || int(n) < least {
		return 0, err
	}
	return int(n), nil
}

// IntBetween parses an integer in an inclusive range.
func IntBetween(text []byte, least, most int) (int, error) {
	n, err := Int(text)
	if err == nil && (n < least || n > most) {
		return 0, resp.Errorf("ERR value is out of range, value must between %d and %d", least, most)
	}
	return n, err
}

// Float parses a double, which may be infinite.
func Float(text []byte) (float64, error) {
	f, ok := resp.ParseFloat(text)
	if !ok {
		return 0, ErrNotFloat
	}
	return f, nil
}

// Span resolves inclusive indexes, which count from the end if negative, into a
// half-open range of a sequence of the given length. It may be empty.
func Span(start, stop, length int) (from, to int) {
	if start < 0 {
		start = max(0, start+length)
	}
	if stop < 0 {
		stop += length
	}
	if start > stop || start >= length {
		return 0, 0
	}
	return start, min(stop, length-1) + 1
}

const (
	errTimeoutNegative resp.Error = "ERR timeout is negative"
	errTimeoutRange    resp.Error = "ERR timeout is out of range"
)

// TimeoutSeconds parses a blocking command's timeout, given the time in Unix
// milliseconds. Only zero is forever: a fraction of a millisecond is rounded up.
func TimeoutSeconds(text []byte, now int64) (time.Duration, error) {
	seconds, ok := resp.ParseFloat(text)
	switch millis := math.Ceil(seconds * 1000); {
	case !ok:
		return 0, resp.Error("ERR timeout is not a float or out of range")
	case millis < 0:
		return 0, errTimeoutNegative
	case millis >= math.MaxInt64:
		return 0, errTimeoutRange
	default:
		return timeout(int64(millis), now)
	}
}

// TimeoutMillis is TimeoutSeconds for a whole number of milliseconds.
func TimeoutMillis(text []byte, now int64) (time.Duration, error) {
	millis, ok := resp.ParseInt(text)
	if !ok {
		return 0, resp.Error("ERR timeout is not an integer or out of range")
	}
	return timeout(millis, now)
}

func timeout(millis, now int64) (time.Duration, error) {
	switch {
	case millis < 0:
		return 0, errTimeoutNegative
	case millis > math.MaxInt64-now:
		return 0, errTimeoutRange
	default:
		return time.Duration(min(millis, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond, nil
	}
}
