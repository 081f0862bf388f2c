package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/tenon-server/tenon/engine/store"
)

// A payload is one value after its type, or some function records. It ends with the
// version in two bytes, and a checksum.
const footerSize = 2 + checksumSize

// ErrFooter is for a payload whose version is unknown or whose checksum is wrong.
var ErrFooter = errors.New("the payload's version or checksum is wrong")

// These save a small payload from allocating. What grew for a large one is dropped.
var (
	encoders = sync.Pool{New: func() any { return new(Encoder) }}
	decoders = sync.Pool{New: func() any { return new(decoder) }}
)

// Dump gives use the payload for a key that exists. It is valid until use returns.
func Dump(key *store.Ref, use func(payload []byte)) {
	e, valueType := encoders.Get().(*Encoder), typeOf(key)
	e.Bytes = append(e.Bytes[:0], valueType)
	e.value(valueType, key)
	e.footer()
	if use(e.Bytes); cap(e.Bytes) <= 16*chunk {
		encoders.Put(e)
	}
}

// DumpLibraries returns the payload for some libraries' code. Other servers refuse
// all of it if they cannot load one, which is better than that they skip it.
func DumpLibraries(libraries [][]byte) []byte {
	var e Encoder
	for _, code := range libraries {
		e.Library(code, true)
	}
	e.footer()
	return e.Bytes
}

func (e *Encoder) footer() {
	e.Bytes = binary.LittleEndian.AppendUint16(e.Bytes, Version)
	e.Bytes = binary.LittleEndian.AppendUint64(e.Bytes, checksum(0, e.Bytes))
}

// Restore reads a key's payload, and if all of it is sound gives use the value,
// which is valid until use returns. No string may expand to more than maxString,
// nor all of them to much more. An error is ErrFooter or an *Error.
func Restore(payload []byte, maxString int, use func(*store.Builder)) error {
	return readPayload(payload, maxString, func(d *decoder) {
		if d.value(d.byte()); d.builder.Empty() {
			damaged("the collection is empty")
		}
		if d.left() > 0 {
			damaged("bytes follow the value")
		}
		use(&d.builder)
	})
}

// RestoreLibraries returns the code in a payload of libraries. The rest is as for Restore.
func RestoreLibraries(payload []byte, maxString int) (libraries [][]byte, err error) {
	err = readPayload(payload, maxString, func(d *decoder) {
		for d.left() > 0 {
			if d.byte() != opFunction {
				damaged("a record is not a function")
			}
			libraries = append(libraries, bytes.Clone(d.string()))
		}
	})
	return libraries, err
}

func readPayload(payload []byte, maxString int, read func(*decoder)) error {
	end := len(payload) - footerSize
	if end < 0 || !readable(int(binary.LittleEndian.Uint16(payload[end:]))) ||
		binary.LittleEndian.Uint64(payload[end+2:]) != checksum(0, payload[:end+2]) {
		return ErrFooter
	}
	const usualExpansion = 8 // more than most data compresses
	allowance := int64(maxString) + usualExpansion*int64(end)
	d := decoders.Get().(*decoder)
	d.input = input{window: payload[:end], size: int64(end), maxString: maxString, allowance: allowance, spelled: d.spelled}
	if err := d.run(func() { read(d) }); err != nil {
		return err
	}
	if int64(end)+allowance-d.allowance <= chunk {
		d.window, d.items.rest = nil, nil
		d.builder.Reset()
		decoders.Put(d)
	}
	return nil
}
