package abi

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

const (
	// MaxMessage bounds a message either way, so that its length is a positive i32.
	MaxMessage = math.MaxInt32
	// MaxText is the length at which a log line or a panic's message is cut.
	MaxText = 16 << 10

	maxNesting = 1000
	// smallMessage is not worth a look at the memory limit.
	smallMessage = 4 << 10
	// itemsPerPoll is about 100 µs of decoding.
	itemsPerPoll = 8192
	// argumentSize is what the server holds for an argument, beyond its bytes.
	argumentSize = 24 + resp.MaxFloatLen
	// keptBuffer is the largest buffer that is kept from one call to the next.
	keptBuffer = 4 << 20
)

// Exchange carries one guest's side of a call: its input, its commands and its
// result. It reuses its buffers, so a message is valid only until the next.
// The zero value is ready.
//
// An error from Input or Command means that the call is stopped.
type Exchange struct {
	out     encoder
	args    [][]byte
	numbers []byte // the text of the arguments that came as numbers
	items   int    // decoded since the last poll
}

// Input returns the message that holds a call's keys and arguments.
func (x *Exchange) Input(call *functions.Call) ([]byte, error) {
	x.out.reset(call)
	for _, list := range [...][][]byte{call.Keys, call.Args} {
		x.out.Array(len(list))
		for _, arg := range list {
			x.out.Bulk(arg)
		}
	}
	return x.message(call)
}

// Command runs a guest's request, and returns the message that holds its reply. The
// request can refer to memory.
func (x *Exchange) Command(call *functions.Call, request, memory []byte) ([]byte, error) {
	if err := x.parse(call, request, memory); err != nil {
		return nil, Violation(call, err)
	}
	x.out.reset(call)
	if err := x.run(call, x.args); err != nil {
		if stop := call.Stopped(); stop != nil {
			return nil, stop
		}
		x.out.reset(call)
		x.out.Error(err.Error())
	}
	return x.message(call)
}

func (x *Exchange) message(call *functions.Call) ([]byte, error) {
	switch {
	case !x.out.Full():
		return x.out.bytes, nil
	case x.out.limit == MaxMessage:
		return nil, call.Stop(resp.Errorf("ERR Function '%s' was stopped: a message to it passed 2 GB", call.Name()))
	}
	return nil, call.Charge(call.Headroom() + 1)
}

// parse fills x.args, which point into request and memory.
func (x *Exchange) parse(call *functions.Call, request, memory []byte) error {
	args, numbers, size := x.args[:0], x.numbers[:0], 0
	for len(request) > 0 {
		var arg []byte
		if tag := request[0]; tag == tagBulk && len(request) >= headerSize {
			end := headerSize + int(binary.LittleEndian.Uint32(request[1:]))
			if end > len(request) {
				return errShort
			}
			arg, request = request[headerSize:end:end], request[end:]
		} else if tag != tagBulk && tag != tagReference && tag != tagInt && tag != tagDouble {
			return fmt.Errorf("a command's argument has the type %q", tag)
		} else if len(request) < wordSize {
			return errShort
		} else if bits := binary.LittleEndian.Uint64(request[1:]); tag == tagReference {
			var ok bool
			if arg, ok = Slice(memory, bits, bits>>32); !ok {
				return ErrOutsideMemory
			}
			size, request = size+len(arg), request[wordSize:]
		} else {
			start := len(numbers)
			if tag == tagInt {
				numbers = strconv.AppendInt(numbers, int64(bits), 10)
			} else {
				numbers = resp.AppendFloat(numbers, math.Float64frombits(bits))
			}
			arg, request = numbers[start:len(numbers):len(numbers)], request[wordSize:]
		}
		if args = append(args, arg); len(args)%itemsPerPoll == 0 {
			if err := cmp.Or(checkRoom(call, len(args)*argumentSize), call.Poll()); err != nil {
				return err
			}
		}
	}
	if x.args, x.numbers = args, numbers; size > smallMessage { // references can repeat what the guest holds once
		return checkRoom(call, size)
	}
	return nil
}

// checkRoom stops the call unless it has room for a request of a size.
func checkRoom(call *functions.Call, size int) error {
	switch {
	case size > call.Headroom():
		return call.Charge(size)
	case size > MaxMessage:
		return errors.New("a request passes 2 GB")
	}
	return nil
}

// ErrOutsideMemory is the Violation of a guest that gives a range it does not have.
var ErrOutsideMemory = errors.New("it passed an address outside its memory")

// Slice returns a range of memory, whose bounds are the low halves of two wasm values.
func Slice(memory []byte, address, length uint64) ([]byte, bool) {
	start := uint64(uint32(address))
	end := start + uint64(uint32(length))
	if end > uint64(len(memory)) {
		return nil, false
	}
	return memory[start:end:end], true
}

func (x *Exchange) run(call *functions.Call, args [][]byte) error {
	switch {
	case len(args) == 0:
		return resp.Error("ERR Please specify at least one argument for this call")
	case len(args[0]) != len("fcall") || args[0][1]|0x20 != 'c' || !bytes.EqualFold(args[0], []byte("fcall")):
		return call.Command(args, &x.out)
	case len(args) < 3:
		return resp.Error("ERR wrong number of arguments for 'fcall' command")
	}
	name, rest := args[1], args[3:]
	keys, ok := resp.ParseInt(args[2])
	if !ok || keys < 0 || keys > int64(len(rest)) {
		return resp.Error("ERR Bad number of keys provided")
	}
	return call.FCall(name, rest[:keys], rest[keys:], &x.out)
}

// Result passes on the value that a function returned, as Body.Run must.
func (x *Exchange) Result(call *functions.Call, result []byte) error {
	if len(result) > 0 && result[0] == tagError {
		var it item
		if rest, err := it.read(result); err == nil && len(rest) == 0 {
			return errorReply(it.text)
		}
	}
	rest, err := x.forward(call, result, 0)
	switch {
	case errors.Is(err, errReplyFull): // the reply's owner reports it
		return nil
	case err != nil:
		return Violation(call, err)
	case len(rest) > 0:
		return Violation(call, errors.New("bytes follow its result"))
	}
	return nil
}

var errReplyFull = errors.New("the reply is full")

// forward writes the first value of message to the call's reply.
func (x *Exchange) forward(call *functions.Call, message []byte, depth int) ([]byte, error) {
	var it item
	rest, err := it.read(message)
	if err != nil {
		return nil, err
	}
	if x.items++; x.items >= itemsPerPoll {
		x.items = 0
		if err := call.Poll(); err != nil {
			return nil, err
		}
		if call.Reply.Full() {
			return nil, errReplyFull
		}
	}
	if depth > maxNesting {
		return nil, fmt.Errorf("its result is nested more than %d deep", maxNesting)
	}
	if err := write(call.Reply, &it); err != nil {
		return nil, err
	}
	for range it.children() {
		if rest, err = x.forward(call, rest, depth+1); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func write(w resp.Writer, it *item) error {
	switch it.tag {
	case tagNull:
		w.Null()
	case tagBool:
		w.Bool(it.bits != 0)
	case tagInt:
		w.Int(int64(it.bits))
	case tagDouble:
		w.Double(math.Float64frombits(it.bits))
	case tagBulk:
		w.Bulk(it.text)
	case tagStatus:
		if string(it.text) == "OK" { // the usual one, with no allocation
			w.Status("OK")
		} else {
			w.Status(string(it.text))
		}
	case tagError:
		w.Error(string(errorReply(it.text)))
	case tagBigNumber:
		digits := bytes.TrimPrefix(it.text, []byte("-"))
		if len(digits) == 0 || len(bytes.Trim(digits, "0123456789")) > 0 {
			return errors.New("a big number is not decimal digits")
		}
		w.BigNumber(string(it.text))
	case tagVerbatim:
		if len(it.text) < formatSize || it.text[formatSize-1] != ':' {
			return errors.New("a verbatim string has no three-letter format")
		}
		w.Verbatim(string(it.text[:formatSize-1]), string(it.text[formatSize:]))
	case tagArray:
		w.Array(int(it.bits))
	case tagMap:
		w.Map(int(it.bits))
	case tagSet:
		w.Set(int(it.bits))
	}
	return nil
}

// Release ends a call, and drops the buffers if they have grown large.
func (x *Exchange) Release() {
	if cap(x.out.bytes) > keptBuffer || cap(x.args)*argumentSize > keptBuffer {
		*x = Exchange{}
	}
}

func errorReply(text []byte) resp.Error {
	if len(text) == 0 {
		return "ERR"
	}
	return resp.Error(text)
}

// Violation stops a call whose guest broke the ABI, unless it is stopped already.
func Violation(call *functions.Call, cause error) error {
	return call.Stop(resp.Errorf("ERR Function '%s' broke the ABI: %v (see docs/abi.md)", call.Name(), cause))
}

// Panic returns the reason to stop a call whose guest panicked.
func Panic(call *functions.Call, message []byte) error {
	return resp.Errorf("ERR Function '%s' panicked: %s", call.Name(), Text(message))
}

// Log writes a guest's line to the server's log. The levels are log/slog's.
func Log(call *functions.Call, level int32, line []byte) {
	call.Log(min(max(slog.Level(level), slog.LevelDebug), slog.LevelError), Text(line))
}

// Text returns a guest's text for people to read, cut to MaxText.
func Text(text []byte) string {
	if len(text) <= MaxText {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:MaxText]), "") + "..."
}
