package tenontest

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"net"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/sdk/go/internal/link"
	"github.com/tenon-server/tenon/sdk/go/tenon"
)

// roundTrip sends one command in RESP3.
func roundTrip(address string, words []string) (tenon.Value, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return tenon.Value{}, err
	}
	defer conn.Close()
	request := fmt.Appendf(nil, "HELLO 3\r\n*%d\r\n", len(words))
	for _, word := range words {
		request = fmt.Appendf(request, "$%d\r\n%s\r\n", len(word), word)
	}
	if _, err := conn.Write(request); err != nil {
		return tenon.Value{}, err
	}
	replies := bufio.NewReader(conn)
	if _, err := transcode(nil, replies); err != nil {
		return tenon.Value{}, err
	}
	reply, err := transcode(nil, replies)
	if err != nil {
		return tenon.Value{}, err
	}
	return link.Value(reply).(tenon.Value), nil
}

// transcode reads a RESP3 value and appends it in the ABI's encoding, which has
// the same types under the same first bytes.
func transcode(out []byte, replies *bufio.Reader) ([]byte, error) {
	line, err := replies.ReadString('\n')
	if err != nil {
		return nil, err
	}
	kind, text := tenon.Kind(line[0]), strings.TrimSuffix(line[1:], "\r\n")
	out = append(out, byte(kind))
	switch kind {
	case tenon.KindNil:
		return out, nil
	case tenon.KindBool:
		return append(out, byte(strings.Index("ft", text))), nil
	case tenon.KindStatus, tenon.KindError, tenon.KindBigNumber:
		return append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...), nil
	case tenon.KindFloat:
		f, err := strconv.ParseFloat(text, 64)
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(f)), err
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || kind == tenon.KindInt {
		return binary.LittleEndian.AppendUint64(out, uint64(n)), err
	}
	out = binary.LittleEndian.AppendUint32(out, uint32(n))
	switch kind {
	case tenon.KindString, tenon.KindVerbatim:
		data := make([]byte, n+int64(len("\r\n")))
		_, err = io.ReadFull(replies, data)
		return append(out, data[:n]...), err
	case tenon.KindMap:
		n *= 2
	}
	for ; n > 0 && err == nil; n-- {
		out, err = transcode(out, replies)
	}
	return out, err
}
