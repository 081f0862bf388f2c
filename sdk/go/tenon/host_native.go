//go:build !wasm

package tenon

import (
	"encoding/binary"
	"io"
	"sync"
	"time"

	"github.com/tenon-server/tenon/sdk/go/internal/link"
)

// Under go test, a function runs in the test's own process, and the ABI's
// messages travel over a connection from the server. A frame is a kind, an i32
// argument, a length, and a message of that length.
const (
	frameHeader   = 9
	frameDescribe = 'd'
	frameCommand  = 'x'
	frameLog      = 'l'
	framePanic    = 'p'
	frameResult   = 'v'
)

func init() {
	link.Library = func() string { return library.name }
	link.Serve = serveConnection
	link.Value = func(encoded []byte) any { return Value{string(encoded)} }
	link.Args = func(args []any) ([]string, error) {
		encoded, err := appendArgs(nil, args)
		var texts []string
		var arg Value
		for rest := string(encoded); rest != ""; texts = append(texts, arg.String()) {
			arg, rest = split(rest)
		}
		return texts, err
	}
}

func serveConnection(conn io.ReadWriter) {
	g := &guest{host: host{conn}}
	g.send(frameDescribe, 0, describe(nil))
	for {
		position, input, err := g.receive()
		if err != nil || !g.serve(library.functions[position], input) {
			return
		}
		g.send(frameResult, 0, g.result)
	}
}

type host struct {
	conn io.ReadWriter
}

func (c *Call) do(command string, args []any) (Value, error) { return c.doByCopying(command, args) }

// command fails once the server has stopped the call, which closes the connection.
func (h *host) command(request []byte) Value {
	h.send(frameCommand, 0, request)
	_, reply, err := h.receive()
	if err != nil {
		return Value{string(appendError(nil, ErrCallEnded))}
	}
	return reply
}

func (c *Call) time() time.Time {
	parts, err := asArray(c.Do("TIME"))
	if err != nil {
		return time.Now()
	}
	return time.Unix(parts[0].IntOr(0), parts[1].IntOr(0)*int64(time.Microsecond))
}

func (h *host) log(level Level, line string) { h.send(frameLog, int32(level), []byte(line)) }
func (h *host) panicked(message string)      { h.send(framePanic, 0, []byte(message)) }

func (h *host) send(kind byte, argument int32, message []byte) {
	frame := binary.LittleEndian.AppendUint32([]byte{kind}, uint32(argument))
	frame = binary.LittleEndian.AppendUint32(frame, uint32(len(message)))
	_, _ = h.conn.Write(append(frame, message...)) // the next receive fails too
}

func (h *host) receive() (argument uint32, message Value, err error) {
	var header [frameHeader]byte
	if _, err := io.ReadFull(h.conn, header[:]); err != nil {
		return 0, Value{}, err
	}
	encoded := make([]byte, binary.LittleEndian.Uint32(header[5:]))
	_, err = io.ReadFull(h.conn, encoded)
	return binary.LittleEndian.Uint32(header[1:]), Value{string(encoded)}, err
}

// Here several guests can run at once, and allocation is cheap.
type (
	lock           = sync.Mutex
	slab[T any]    struct{}
	scratch[T any] struct{}
)

func (*slab[T]) take(n int) []T { return make([]T, n) }
func (*scratch[T]) take() *T    { return new(T) }
func (*scratch[T]) give(*T)     {}
