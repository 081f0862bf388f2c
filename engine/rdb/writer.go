package rdb

import (
	"encoding/binary"
	"io"
)

// Writer makes a file of the bytes from Encoders. It is quickest when they come
// tens of kilobytes at a time.
type Writer struct {
	to  io.Writer
	sum uint64
}

// NewWriter returns a Writer that passes its bytes on to w, unbuffered.
func NewWriter(w io.Writer) *Writer { return &Writer{to: w} }

// Write implements io.Writer.
func (w *Writer) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	w.sum = checksum(w.sum, data[:n])
	return n, err
}

// Close ends the file with its checksum. It does not close the underlying writer.
func (w *Writer) Close() error {
	end := []byte{opEnd}
	_, err := w.to.Write(binary.LittleEndian.AppendUint64(end, checksum(w.sum, end)))
	return err
}
