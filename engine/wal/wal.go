// Package wal is the format of the log's files: a header, then checksummed records.
// docs/persistence.md describes it.
package wal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Version is the version of the format.
const Version = 1

const (
	magic = "TENONLOG"
	// HeaderSize is the size of a file's header: the magic, the version, the size of
	// the file that it continues, and a checksum.
	HeaderSize = len(magic) + 2 + 8 + 4
	// frameSize is the size of what precedes a record: its length, its checksum,
	// and a checksum of those two. That one tells a damaged length from a torn record.
	frameSize = 8 + 4 + 4
)

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// sealed reports whether data ends with the checksum of the rest.
func sealed(data []byte) bool {
	body := len(data) - crc32.Size
	return checksum(data[:body]) == order.Uint32(data[body:])
}

// AppendHeader appends a file's header. follows is the size of the file that this one
// continues, with no write between the two, or 0 if there is none.
func AppendHeader(dst []byte, follows int64) []byte {
	start := len(dst)
	dst = order.AppendUint64(order.AppendUint16(append(dst, magic...), Version), uint64(follows))
	return order.AppendUint32(dst, checksum(dst[start:]))
}

// BeginRecord appends room for a record's frame. The caller appends the record,
// and then passes EndRecord all from here on.
func BeginRecord(dst []byte) []byte { return append(dst, make([]byte, frameSize)...) }

// EndRecord fills in the frame at the start of framed.
func EndRecord(framed []byte) {
	record := framed[frameSize:]
	order.PutUint64(framed, uint64(len(record)))
	order.PutUint32(framed[8:], checksum(record))
	order.PutUint32(framed[12:], checksum(framed[:12]))
}

// Damage is a place from which a file cannot be read.
type Damage struct {
	// Offset is where the last whole record ends.
	Offset int64
	// Torn means that the file only ends too soon, as it does after a crash.
	Torn  bool
	Cause string
}

func (d *Damage) Error() string { return fmt.Sprintf("at offset %d, %s", d.Offset, d.Cause) }

// Reader reads one file.
type Reader struct {
	// Follows is from the header.
	Follows int64
	// Offset is where the next record starts.
	Offset int64

	source *bufio.Reader
	size   int64
	frame  [frameSize]byte
}

// NewReader reads the header of a file of the given size. An error that is not a
// *Damage comes from source, or from a newer version.
func NewReader(source io.Reader, size int64) (*Reader, error) {
	r := &Reader{source: bufio.NewReaderSize(source, 1<<20), size: size}
	if size < int64(HeaderSize) {
		return nil, r.torn()
	}
	header := make([]byte, HeaderSize)
	if _, err := io.ReadFull(r.source, header); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(header, []byte(magic)) || !sealed(header) {
		return nil, r.damage(header, "the header is not that of a Tenon log")
	}
	if version := order.Uint16(header[len(magic):]); version != Version {
		return nil, fmt.Errorf("it has format version %d, and this Tenon reads version %d: use a newer Tenon", version, Version)
	}
	r.Follows, r.Offset = int64(order.Uint64(header[len(magic)+2:])), int64(HeaderSize)
	return r, nil
}

// AppendNext appends the next record to dst. It returns io.EOF at the end, and a
// *Damage if there is no whole, sound record. It never allocates more than the
// file holds.
func (r *Reader) AppendNext(dst []byte) ([]byte, error) {
	left := r.size - r.Offset - frameSize
	switch {
	case r.Offset == r.size:
		return dst, io.EOF
	case left < 0:
		return dst, r.torn()
	}
	if _, err := io.ReadFull(r.source, r.frame[:]); err != nil {
		return dst, err
	}
	if !sealed(r.frame[:]) {
		return dst, r.damage(r.frame[:], "a record's length is damaged")
	}
	length := order.Uint64(r.frame[:])
	if length > uint64(left) {
		return dst, r.torn()
	}
	grown := slices.Grow(dst, int(length))[:len(dst)+int(length)]
	record := grown[len(dst):]
	if _, err := io.ReadFull(r.source, record); err != nil {
		return dst, err
	}
	if checksum(record) != order.Uint32(r.frame[8:]) {
		return dst, r.damage(record, "a record does not match its checksum")
	}
	r.Offset += frameSize + int64(length)
	return grown, nil
}

func (r *Reader) torn() error {
	return &Damage{Offset: r.Offset, Torn: true, Cause: "the file ends in the middle of a record"}
}

// damage judges the bad bytes that were just read. After a power cut, a file may
// have its full length but end in zeros, which no sound record does: that is a tear.
func (r *Reader) damage(bad []byte, cause string) error {
	if bytes.HasSuffix(bad, []byte{0}) {
		if blank, err := r.restIsBlank(); err != nil {
			return err
		} else if blank {
			return r.torn()
		}
	}
	return &Damage{Offset: r.Offset, Cause: cause}
}

func (r *Reader) restIsBlank() (bool, error) {
	for {
		c, err := r.source.ReadByte()
		if errors.Is(err, io.EOF) {
			return true, nil
		}
		if err != nil || c != 0 {
			return false, err
		}
	}
}
