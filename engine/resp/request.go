package resp

import (
	"bytes"

	"github.com/tidwall/redcon"
)

// maxLine bounds an inline request and a length line, as in Redis.
const maxLine = 64 << 10

// Limits bound one request.
type Limits struct {
	Args    int // arguments in a request
	BulkLen int // bytes in an argument
	// Unauthenticated says that these are the low limits of a client that has not logged in.
	Unauthenticated bool
}

// Parser splits a connection's input into requests.
//
// redcon's parser is fast, but panics on a hostile length and rescans from the
// start on each call. So Parser first checks the lengths, resuming where the
// last call stopped, and hands redcon only whole, valid frames.
type Parser struct {
	checked int // bytes of the current request found valid
	missing int // its arguments that lie beyond them
	needed  int // the least input with which checking can go on
}

// Needed returns how many bytes of an incomplete request are known to be due,
// so that its buffer can grow in few steps.
func (p *Parser) Needed() int { return p.needed }

// Next parses the request at the start of input, and returns its arguments and
// its size. A size of zero asks for more: call again with the same bytes and
// those that follow. A blank request has a size but no arguments.
//
// The arguments reuse scratch and point into input. After an error the
// connection is out of step and must be closed.
func (p *Parser) Next(input []byte, scratch [][]byte, limits Limits) (args [][]byte, size int, err error) {
	if len(input) == 0 || len(input) < p.needed {
		return scratch[:0], 0, nil
	}
	if input[0] != '*' {
		return p.inline(input, scratch[:0])
	}
	size, blank, err := p.checkFrame(input, limits)
	if size == 0 || blank {
		return scratch[:0], size, err
	}
	_, args, _, _, err = redcon.ReadNextCommand(input[:size], scratch)
	if err != nil {
		return scratch[:0], 0, protocolError("invalid bulk length")
	}
	for i, arg := range args {
		args[i] = arg[:len(arg):len(arg)] // an append must not reach the next one
	}
	return args, size, nil
}

// checkFrame returns the size of the array at the start of input, or zero if it
// is incomplete. An array with no arguments is blank.
func (p *Parser) checkFrame(input []byte, limits Limits) (size int, blank bool, err error) {
	at, missing := p.checked, p.missing
	if at == 0 {
		n, next, ok := readLength(input, 0)
		switch {
		case next == 0 && len(input) > maxLine:
			return 0, false, protocolError("too big mbulk count string")
		case next == 0:
			return 0, false, nil
		case !ok || n > int64(limits.Args):
			return 0, false, limits.lengthError("multibulk", ok)
		case n <= 0:
			return next, true, nil
		}
		at, missing = next, int(n)
	}
	for ; missing > 0; missing-- {
		end, err := checkBulk(input, at, limits)
		if err != nil || end > len(input) {
			*p = Parser{checked: at, missing: missing, needed: end}
			return 0, false, err
		}
		at = end
	}
	*p = Parser{}
	return at, false, nil
}

// checkBulk returns where the argument at input[at:] ends, or an offset beyond
// input if it is incomplete.
func checkBulk(input []byte, at int, limits Limits) (end int, err error) {
	n, next, ok := readLength(input, at)
	switch {
	case next == 0 && len(input)-at > maxLine:
		return 0, protocolError("too big bulk count string")
	case next == 0:
		return len(input) + 1, nil
	case input[at] != '$':
		return 0, protocolError("expected '$', got '" + string(input[at:at+1]) + "'")
	case !ok || n < 0 || n > int64(limits.BulkLen):
		return 0, limits.lengthError("bulk", ok && n >= 0)
	}
	return next + int(n) + len("\r\n"), nil
}

// readLength reads the line at input[at:]: a type byte, then a number. It
// returns the offset of the next line, or zero if this one is incomplete.
func readLength(input []byte, at int) (n int64, next int, ok bool) {
	line := input[at:]
	if len(line) >= 5 && line[1]-'1' < 9 { // most lengths have one or two digits
		if line[2] == '\r' && line[3] == '\n' {
			return int64(line[1] - '0'), at + 4, true
		}
		if line[2]-'0' < 10 && line[3] == '\r' && line[4] == '\n' {
			return int64(line[1]-'0')*10 + int64(line[2]-'0'), at + 5, true
		}
	}
	end := bytes.IndexByte(line, '\r')
	if end < 0 || end+1 == len(line) {
		return 0, 0, false
	}
	n, ok = ParseInt(line[min(1, end):end])
	return n, at + end + 2, ok && line[end+1] == '\n'
}

func (p *Parser) inline(input []byte, args [][]byte) ([][]byte, int, error) {
	end := bytes.IndexByte(input[p.checked:], '\n')
	if end < 0 && len(input) <= maxLine {
		p.checked = len(input)
		return args, 0, nil
	}
	if end < 0 {
		return args, 0, protocolError("too big inline request")
	}
	size := p.checked + end + 1
	*p = Parser{}
	args, ok := SplitLine(args, input[:size])
	if !ok {
		return args[:0], 0, protocolError("unbalanced quotes in request")
	}
	return args, size, nil
}

func (l Limits) lengthError(of string, wellFormed bool) error {
	if wellFormed && l.Unauthenticated {
		return protocolError("unauthenticated " + of + " length")
	}
	return protocolError("invalid " + of + " length")
}

func protocolError(cause string) error { return Error("ERR Protocol error: " + cause) }
