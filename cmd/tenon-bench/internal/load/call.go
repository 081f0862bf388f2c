package load

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tidwall/redcon"

	"github.com/tenon-server/tenon/engine/resp"
)

// Call is a command to send again and again.
type Call struct {
	// Command is words separated by spaces. Each may hold one placeholder:
	//
	//	<random>    a number below RandomValues, the same throughout a cycle
	//	<element>   a number below the job's size, the same throughout a cycle
	//	<digits>    six digits, drawn afresh
	//	<text>      200 letters, drawn afresh
	//	<serial>    a number that is never used again
	Command string
	// Want is how each reply must start, in RESP2. No part of it may be an error.
	Want string
}

// RandomValues is the number of values that <random> takes.
const RandomValues = 100_000

const textLength = 200

// draw is the state from which placeholders are filled.
type draw struct {
	random, element int
	source          *rand.Rand
	letters         []byte
}

var serial atomic.Int64

var placeholders = map[string]func(dst []byte, d *draw) []byte{
	"<random>":  func(dst []byte, d *draw) []byte { return strconv.AppendInt(dst, int64(d.random), 10) },
	"<element>": func(dst []byte, d *draw) []byte { return strconv.AppendInt(dst, int64(d.element), 10) },
	"<digits>":  func(dst []byte, d *draw) []byte { return strconv.AppendInt(dst, 100_000+d.source.Int64N(900_000), 10) },
	"<serial>":  func(dst []byte, _ *draw) []byte { return strconv.AppendInt(dst, serial.Add(1), 10) },
	"<text>": func(dst []byte, d *draw) []byte {
		return append(dst, d.letters[d.source.IntN(len(d.letters)-textLength):][:textLength]...)
	},
}

func randomLetters(source *rand.Rand) []byte {
	letters := make([]byte, 1<<16)
	for i := range letters {
		letters[i] = 'a' + byte(source.IntN(26))
	}
	return letters
}

// template is a Call, encoded in advance but for its placeholders.
type template struct {
	Call
	slots []slot
	tail  []byte
	word  []byte
}

// slot is a word with a placeholder.
type slot struct {
	encoded        []byte // all since the last slot
	prefix, suffix string
	fill           func(dst []byte, d *draw) []byte
}

func compile(call Call) *template {
	words := strings.FieldsFunc(call.Command, func(r rune) bool { return r == ' ' })
	t := &template{Call: call, tail: redcon.AppendArray(nil, len(words))}
next:
	for _, word := range words {
		for name, fill := range placeholders {
			if prefix, suffix, found := strings.Cut(word, name); found {
				t.slots, t.tail = append(t.slots, slot{t.tail, prefix, suffix, fill}), nil
				continue next
			}
		}
		t.tail = redcon.AppendBulkString(t.tail, word)
	}
	return t
}

func (t *template) appendRequest(dst []byte, d *draw) []byte {
	for i := range t.slots {
		s := &t.slots[i]
		t.word = append(s.fill(append(t.word[:0], s.prefix...), d), s.suffix...)
		dst = redcon.AppendBulk(append(dst, s.encoded...), t.word)
	}
	return append(dst, t.tail...)
}

// checkReply returns the length of the reply at the start of input, or zero if it
// is not all there yet.
func (t *template) checkReply(input []byte) (int, error) {
	size, err := replySize(input)
	if err == nil && size > 0 && (size < len(t.Want) || string(input[:len(t.Want)]) != t.Want) {
		err = fmt.Errorf("got %.60q, want %q", input[:size], t.Want)
	}
	if err != nil {
		return 0, fmt.Errorf("%.60s: %w", t.Command, err)
	}
	return size, nil
}

func replySize(input []byte) (size int, err error) {
	for values := 1; values > 0; values-- {
		end := bytes.IndexByte(input[size:], '\n')
		if end < 0 {
			return 0, nil
		}
		kind, line := input[size], input[size+1:size+max(1, end-1)]
		size += end + 1
		switch kind {
		case '+', ':':
			continue
		case '-':
			return 0, errors.New(string(line))
		}
		switch n, ok := resp.ParseInt(line); {
		case !ok || kind != '*' && kind != '$':
			return 0, fmt.Errorf("malformed reply %.60q", input[:size])
		case n < 0:
		case kind == '*':
			values += int(n)
		case n > int64(len(input)-size-2):
			return 0, nil
		default:
			size += int(n) + 2
		}
	}
	return size, nil
}
