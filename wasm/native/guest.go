package native

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
	"github.com/tenon-server/tenon/wasm/internal/abi"
)

// A frame is a kind, an i32 argument, a length, and a message of that length.
const (
	frameHeader = 9

	// From the server.
	frameCall  = 'c' // the function's position, and its input
	frameReply = 'r'

	// From the guest.
	frameDescribe = 'd'
	frameCommand  = 'x'
	frameLog      = 'l' // the level, and the line
	framePanic    = 'p'
	frameResult   = 'v'
)

// pollInterval is how long the server waits on the connection between polls.
const pollInterval = time.Millisecond

// guest is the abi.Guest at the other end of a connection. Closing that is how
// it learns that its call was stopped.
type guest struct {
	conn     net.Conn
	exchange abi.Exchange
	spent    bool
}

type frame struct {
	kind     byte
	argument int32
	message  []byte
}

func (g *guest) describe(call *functions.Call) (functions.Manifest, error) {
	first, err := g.receive(call)
	if err == nil && first.kind != frameDescribe {
		err = abi.Violation(call, errors.New("its first frame is not a description"))
	}
	if err != nil {
		return functions.Manifest{}, err
	}
	return abi.ParseManifest(first.message)
}

func (g *guest) Run(call *functions.Call, position int) error {
	defer func() {
		g.exchange.Release()
		g.spent = call.Stopped() != nil
	}()
	input, err := g.exchange.Input(call)
	if err == nil {
		err = g.send(call, frame{frameCall, int32(position), input})
	}
	for err == nil {
		var f frame
		if f, err = g.receive(call); err != nil {
			break
		}
		switch f.kind {
		case frameResult:
			return g.exchange.Result(call, f.message)
		case frameCommand:
			if f.message, err = g.exchange.Command(call, f.message, nil); err == nil {
				err = g.send(call, frame{kind: frameReply, message: f.message})
			}
		case frameLog:
			abi.Log(call, f.argument, f.message)
		case framePanic:
			err = call.Stop(abi.Panic(call, f.message))
		default:
			err = abi.Violation(call, fmt.Errorf("0x%02x is not the kind of a frame", f.kind))
		}
	}
	return err
}

func (g *guest) send(call *functions.Call, f frame) error {
	data := append(make([]byte, 0, frameHeader+len(f.message)), f.kind)
	data = binary.LittleEndian.AppendUint32(data, uint32(f.argument))
	data = binary.LittleEndian.AppendUint32(data, uint32(len(f.message)))
	return g.transfer(call, g.conn.Write, append(data, f.message...))
}

func (g *guest) receive(call *functions.Call) (frame, error) {
	var header [frameHeader]byte
	if err := g.transfer(call, g.conn.Read, header[:]); err != nil {
		return frame{}, err
	}
	length := int(binary.LittleEndian.Uint32(header[5:]))
	if length > call.Headroom() {
		return frame{}, call.Charge(length)
	}
	f := frame{header[0], int32(binary.LittleEndian.Uint32(header[1:])), make([]byte, length)}
	return f, g.transfer(call, g.conn.Read, f.message)
}

// transfer reads or writes all of data, polling while it waits. An error means
// that the call is stopped.
func (g *guest) transfer(call *functions.Call, move func([]byte) (int, error), data []byte) error {
	for len(data) > 0 {
		_ = g.conn.SetDeadline(time.Now().Add(pollInterval)) // if it is closed, move says so
		n, err := move(data)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return call.Stop(resp.Errorf("ERR Function '%s' lost the process that runs it: %v", call.Name(), err))
		}
		if err := call.Poll(); err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

func (g *guest) Spent() bool { return g.spent }
func (g *guest) Memory() int { return 0 }
func (g *guest) Close()      { _ = g.conn.Close() }
