package streamcmd

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/engine/store/stream"
)

const errInvalidID resp.Error = "ERR Invalid stream ID specified as stream command argument"

// parseID reads an ID whose sequence number, if it is left out, is zero.
func parseID(text []byte) (stream.ID, error) { return parsePartialID(text, 0) }

func parsePartialID(text []byte, defaultSeq uint64) (stream.ID, error) {
	const longest = 127
	first, second, hasSeq := bytes.Cut(text, []byte("-"))
	millis, ok := parseIDPart(first)
	id := stream.ID{Millis: millis, Seq: defaultSeq}
	if ok && hasSeq {
		id.Seq, ok = parseIDPart(second)
	}
	if !ok || len(text) > longest {
		return stream.ID{}, errInvalidID
	}
	return id, nil
}

// parseIDPart reads a number as Redis does here, which is more lenient than
// elsewhere: spaces, a plus sign and zeros may lead.
func parseIDPart(text []byte) (n uint64, ok bool) {
	if len(text) > 0 && text[0] < '0' {
		text = bytes.TrimPrefix(bytes.TrimLeft(text, " \t\n\v\f\r"), []byte("+"))
	}
	for _, c := range text {
		high, low := bits.Mul64(n, 10)
		n = low + uint64(c-'0')
		if c-'0' > 9 || high != 0 || n < low {
			return 0, false
		}
	}
	return n, len(text) > 0
}

// parseIDs appends the IDs in args to ids, as far as they are valid.
func parseIDs(ids []stream.ID, args [][]byte) ([]stream.ID, error) {
	for _, text := range args {
		id, err := parseID(text)
		if err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// usualIDs is the room for IDs that a handler keeps on its stack.
const usualIDs = 16

// parseBound is parsePartialID, but takes - and + for the least and greatest IDs.
func parseBound(text []byte, defaultSeq uint64) (stream.ID, error) {
	switch string(text) {
	case "-":
		return stream.ID{}, nil
	case "+":
		return stream.MaxID, nil
	default:
		return parsePartialID(text, defaultSeq)
	}
}

// parseStart reads the first ID of a range. A parenthesis before it excludes it.
func parseStart(text []byte) (stream.ID, error) {
	return parseEdge(text, 0, stream.ID.Next, "ERR invalid start ID for the interval")
}

func parseEdge(text []byte, defaultSeq uint64, inward func(stream.ID) (stream.ID, bool), errNone resp.Error) (stream.ID, error) {
	if len(text) < 2 || text[0] != '(' {
		return parseBound(text, defaultSeq)
	}
	id, err := parsePartialID(text[1:], defaultSeq)
	if err != nil {
		return id, err
	}
	id, ok := inward(id)
	if !ok {
		return id, errNone
	}
	return id, nil
}

func parseRange(start, end []byte) (r stream.Range, err error) {
	if r.First, err = parseStart(start); err == nil {
		r.Last, err = parseEdge(end, math.MaxUint64, stream.ID.Previous, "ERR invalid end ID for the interval")
	}
	return r, err
}
