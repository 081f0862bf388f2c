package replication

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon-server/tenon/engine/config"
)

func FuzzHandshake(f *testing.F) {
	const greeting = "+PONG\r\n+OK\r\n+OK\r\n-ERR unknown\r\n"
	id := strings.Repeat("a", idLength)
	f.Add(greeting+"\n+FULLRESYNC "+id+" 12\r\n\n$EOF:"+id+"\r\n", false)
	f.Add(greeting+"+FULLRESYNC "+id+" 0\r\n$18\r\n", true)
	f.Add(greeting+"+CONTINUE "+id+"\r\n", true)
	settings := config.Default()
	f.Fuzz(func(t *testing.T, replies string, hasHistory bool) {
		var from position
		if hasHistory {
			from = position{id, 7}
		}
		c := conversation{bufio.NewReader(strings.NewReader(replies)), io.Discard}
		start, full, err := c.handshake(&settings, from)
		if err != nil {
			return
		}
		if !validID(start.id) || start.offset < 0 || !full && (!hasHistory || start.offset != from.offset) {
			t.Fatalf("from %v, the stream starts at %v; full: %v", from, start, full)
		}
		if size, mark, err := c.snapshotHeader(); err == nil && (size > 0) == (len(mark) == idLength) {
			t.Fatalf("the snapshot has the size %d and the mark %q", size, mark)
		}
	})
}

func TestSpoolKeepsWhatWasNotTrimmed(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	r := rand.New(source)
	var s spool
	var all []byte
	for range 300 {
		data := make([]byte, []int{r.IntN(100), blockSize, r.IntN(3 * blockSize)}[r.IntN(3)])
		_, _ = source.Read(data)
		s.append(data)
		all = append(all, data...)
		s.end -= r.Int64N(int64(len(data)/8 + 1)) // as when a link breaks
		all = all[:s.end]
		from := s.start + r.Int64N(int64(s.len()+1))
		if s.trim(from); from-s.start >= blockSize || !bytes.Equal(s.read(nil, from, s.end), all[from:]) {
			t.Fatalf("the spool from %d to %d is wrong after %d", s.start, s.end, from)
		}
	}
}
