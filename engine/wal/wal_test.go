package wal_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/tenon-server/tenon/engine/wal"
)

func file(records ...string) []byte {
	data := wal.AppendHeader(nil, 0)
	for _, record := range records {
		start := len(data)
		data = append(wal.BeginRecord(data), record...)
		wal.EndRecord(data[start:])
	}
	return data
}

func readAll(data []byte) (records []byte, err error) {
	r, err := wal.NewReader(bytes.NewReader(data), int64(len(data)))
	for err == nil {
		records, err = r.AppendNext(records)
	}
	return records, err
}

func TestEveryCutIsATearAndEveryFlipIsDamage(t *testing.T) {
	whole, first := file("one\r\n", "two\r\n"), len(file("one\r\n"))
	for n := range whole {
		records, err := readAll(whole[:n])
		damage, _ := errors.AsType[*wal.Damage](err)
		between := n == wal.HeaderSize || n == first
		if between != errors.Is(err, io.EOF) || !between && !damage.Torn || (n >= first) != (string(records) == "one\r\n") {
			t.Errorf("cut at %d: got %q, %v", n, records, err)
		}
		for bit := range 8 {
			flipped := bytes.Clone(whole)
			flipped[n] ^= 1 << bit
			_, err := readAll(flipped)
			if damage, ok := errors.AsType[*wal.Damage](err); !ok || damage.Torn {
				t.Errorf("bit %d of byte %d: got %v", bit, n, err)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(file("one\r\n", ""), []byte("two\r\n"))
	f.Fuzz(func(t *testing.T, data, record []byte) {
		if records, _ := readAll(data); cap(records) > 2*len(data)+64 {
			t.Fatalf("%d bytes were allocated for a file of %d", cap(records), len(data))
		}
		// Whatever follows a sound record, that record is read.
		if records, _ := readAll(append(file(string(record)), data...)); !bytes.HasPrefix(records, record) {
			t.Fatalf("%q was read as %q", record, records)
		}
	})
}
