package rdb_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc64"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tenon-server/tenon/engine/enginetest"
	"github.com/tenon-server/tenon/engine/rdb"
	"github.com/tenon-server/tenon/engine/store"
)

var jones = crc64.MakeTable(0x95ac9329ac4bc9b5)

// sealed returns a value as a payload.
func sealed(value string) []byte {
	payload := append([]byte(value), rdb.Version, 0)
	return binary.LittleEndian.AppendUint64(payload, ^crc64.Update(math.MaxUint64, jones, payload))
}

// fileOf returns records as a file with no checksum.
func fileOf(records string) []byte {
	return []byte("REDIS0011" + records + "\xff" + strings.Repeat("\x00", 8))
}

func length(n int) string { return string(binary.BigEndian.AppendUint32([]byte{0x80}, uint32(n))) }

func text(s string) string { return length(len(s)) + s }

// listpack returns a string that holds the items, none of them over 16,000 bytes.
func listpack(items ...string) string {
	var body []byte
	for _, item := range items {
		body = append(binary.LittleEndian.AppendUint32(append(body, 0xf0), uint32(len(item))), item...)
		if size := 5 + len(item); size < 128 {
			body = append(body, byte(size))
		} else {
			body = append(body, byte(size>>7), byte(size)|0x80)
		}
	}
	header := binary.LittleEndian.AppendUint32(nil, uint32(len(body)+7))
	return text(string(binary.LittleEndian.AppendUint16(header, uint16(len(items)))) + string(body) + "\xff")
}

// zeros returns a compressed string of 1 + 264n zeros that claims to have size.
func zeros(n, size int) string {
	return "\xc3" + length(2+3*n) + length(size) + "\x00\x00" + strings.Repeat("\xe0\xff\x00", n)
}

// The parts of a stream with the one entry 1-1.
const (
	rawID      = "\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x01"
	millis     = "\x01\x00\x00\x00\x00\x00\x00\x00"
	oneEntry   = "1 0 1 f 0  2 0 0 v 4"
	history    = "\x01" + "\x01\x01" + "\x01\x01" + "\x00\x00" + "\x01"
	group      = "\x01g\x01\x01\x01"
	delivery   = rawID + millis + "\x01"
	ownerOfOne = millis + millis + "\x01" + rawID
)

func streamOf(block, rest string) string {
	return "\x15\x01\x10" + rawID + listpack(strings.Fields(block)...) + rest
}

func numbered(n int) (members string) {
	for i := range n {
		members += text("m" + strconv.Itoa(i))
	}
	return members
}

// damagedValues gives each with a part of its error.
var damagedValues = [][2]string{
	{"", "unexpected EOF"},
	{"\x00\x01ab", "bytes follow"},
	{"\x00\x82", "length is of unknown kind"},
	{"\x00\x80\x1f\xff\xff\xffab", "unexpected EOF"},
	{"\x00\x81\xff\xff\xff\xff\xff\xff\xff\xff", "unexpected EOF"},
	{"\x00" + zeros(1, 500<<20), "does not expand"},
	{"\x00" + zeros(1, 264), "does not expand"},
	{"\x00\xc3\x02\x03\x20\x00", "does not expand"},
	{"\x00" + zeros(4000, 1+264*4000), "limit is 1048576"},
	{"\x01\x03" + strings.Repeat(zeros(2000, 1+264*2000), 3), "expands to more than"},
	{"\x01\x00", "empty"},
	{"\x12\x01\x02" + listpack(), "empty"},
	{"\x12\x01\x03\x01a", "node of unknown kind"},
	{"\x01\x81\x7f\xff\xff\xff\xff\xff\xff\xff\x01a", "unexpected EOF"},
	{"\x02\x80\x7f\xff\xff\xff\x01a", "unexpected EOF"},
	{"\x02\x02\x011\xc0\x01", "twice"},
	{"\x02" + length(201) + numbered(200) + "\x02m7", "twice"},
	{"\x14" + listpack("a", "b", "a"), "twice"},
	{"\x0b" + text("\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\x01\x00"), "twice"},
	{"\x0b" + text("\x02\x00\x00\x00\xff\xff\xff\x7f\x01\x00"), "intset"},
	{"\x04\x02\x01f\x01a\x01f\x01b", "twice"},
	{"\x10" + listpack("f", "v", "g"), "lacks an item"},
	{"\x10" + text("\x08\x00\x00\x00\x01\x00\x85\xff"), "past the end"},
	{"\x14" + text("\x09\x00\x00\x00\x02\x00\x01\x01\xff"), "items that it states"},
	{"\x14" + text("\x09\x00\x00\x00\x01\x00\x01\x02\xff"), "end with its size"},
	{"\x0a" + text("\x0d\x00\x00\x00\x0a\x00\x00\x00\x01\x00\x05\xf2\xff"), "the one before"},
	{"\x05\x01\x01m\x00\x00\x00\x00\x00\x00\xf8\x7f", "not a number"},
	{"\x03\x01\x01m\xfd", "not a number"},
	{"\x11" + listpack("m", "nan"), "not a number"},
	{"\x11" + listpack("m", "1", "m", "2"), "twice"},
	{"\x09\x01\x00", "before Redis 2.6"},
	{"\x63", "unknown type 99"},
	{streamOf("2 0 1 f 0  2 0 0 v 4  2 0 0 v 4", history+"\x00"), "out of order"},
	{streamOf("2 0 1 f 0  2 0 0 v 4", history+"\x00"), "entries that it states"},
	{streamOf("1 0 1 f 0  2 0 0 v 5", history+"\x00"), "fields that it states"},
	{streamOf("1 0 1 f 0  0 0 0 0 4", history+"\x00"), "fields that it states"},
	{streamOf("1 0 9999999999 f", history+"\x00"), "lacks an item"},
	{streamOf("1 0 1 f 0  2 0 1 v 4", history+"\x00"), "last ID"},
	{streamOf(oneEntry, "\x02"+history[1:]+"\x00"), "length"},
	{streamOf(oneEntry, history+"\x02"+group+"\x00\x00"+group+"\x00\x00"), "group comes twice"},
	{streamOf(oneEntry, history+"\x01"+group+"\x01"+delivery+"\x00"), "has no consumer"},
	{streamOf(oneEntry, history+"\x01"+group+"\x02"+delivery+delivery), "out of order"},
	{streamOf(oneEntry, history+"\x01"+group+"\x00\x01\x01c"+ownerOfOne), "not pending"},
	{streamOf(oneEntry, history+"\x01"+group+"\x01"+delivery+"\x02\x01c"+ownerOfOne+"\x01d"+ownerOfOne), "another's"},
	{streamOf(oneEntry, history+"\x01"+group+"\x01"+delivery+"\x02\x01c"+ownerOfOne+"\x01c"), "consumer comes twice"},
	{streamOf(repeatsOfALongField(), ""), "very long field names"},
}

func repeatsOfALongField() string {
	parts := []string{"1000 0 1", strings.Repeat("f", 15000), "0"}
	for i := range 1000 {
		parts = append(parts, "2 0", strconv.Itoa(i), "v 4")
	}
	return strings.Join(parts, " ")
}

func TestDamagedPayloads(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{Settings: map[string]string{"proto-max-bulk-len": "1mb"}}).Dial(t)
	c.Do("SET", "k", "kept")
	for _, damaged := range damagedValues {
		c.Expect("-ERR Bad data format: …"+damaged[1]+"…", "RESTORE", "k", "0", string(sealed(damaged[0])), "REPLACE")
	}
	c.Expect(`"kept"`, "GET", "k")
}

// No peer writes these any more.
func TestOldEncodings(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	c.Expect("+OK", "RESTORE", "z", "0", string(sealed("\x03\x03\x01a\x032.5\x01b\xff\x01c\xfe")))
	c.Expect(`["b" "-inf" "a" "2.5" "c" "inf"]`, "ZRANGE", "z", "0", "-1", "WITHSCORES")
	c.Expect("+OK", "RESTORE", "l", "0", string(sealed("\x0a"+text("\x10\x00\x00\x00\x0c\x00\x00\x00\x02\x00\x00\xf3\x02\x01x\xff"))))
	c.Expect(`["2" "x"]`, "LRANGE", "l", "0", "-1")
	c.Expect("+OK", "RESTORE", "s", "0", string(sealed("\x13"+streamOf(oneEntry, history+"\x01"+group+"\x00\x01\x01c"+millis+"\x00")[1:])))
	c.Expect(`…"name" "c" "seen-time" :1 "active-time" :1…`, "XINFO", "STREAM", "s", "FULL")

	const slotSizes, inSeconds, emptySet = "\xf4\x01\x01\x00", "\xfd\x02\x00\x00\x00", "\x02\x01e\x00"
	s, contents := load(t, []byte("REDIS0004"+slotSizes+inSeconds+"\x00\x01k\x01v"+emptySet+"\xff"))
	if _, at := s.DB(0).Inspect([]byte("k")); at != 2000 || contents.Keys != 1 {
		t.Errorf("the expiry is %d, and there are %d keys", at, contents.Keys)
	}
}

func TestDamagedFiles(t *testing.T) {
	flipped := readFile(t, "testdata/redis-8.8.0.rdb")
	flipped[12] ^= 1
	for want, file := range map[string][]byte{
		`offset 9: damaged data: this is not an RDB file, as it starts with "*2\r\n$6\r\nS"`: []byte("*2\r\n$6\r\nSELECT"),
		"offset 9: not supported: RDB version 15…":                                           []byte("REDIS0015"),
		"offset 9: not supported: RDB version 81…":                                           []byte("VALKEY081"),
		"…the checksum is wrong":                                                             flipped,
		"offset 11: not supported: database 3, while the setting…":                           fileOf("\xfe\x03"),
		`offset 21, key "k" in database 2: damaged data: the key comes twice`:                fileOf("\xfe\x02\x00\x01k\x01a\x00\x01k\x01b"),
		`offset 11, key "" in database 0: not supported: …unknown type 99`:                   fileOf("\x63\x00"),
		"…data of the module type AAAAAAAAB":                                                 fileOf("\xf7\x81\x00\x00\x00\x00\x00\x00\x04\x00"),
	} {
		if _, err := rdb.Load(bytes.NewReader(file), int64(len(file)), newStore()); err == nil || !enginetest.Matches(want, err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFalseSizeHints(t *testing.T) {
	long := "\x00\x01k" + text(strings.Repeat("v", 1<<20))
	for _, hint := range []int{0, 100_000, math.MaxInt32} {
		s, _ := load(t, fileOf("\xfb"+length(hint)+"\x00"+long))
		if cursor := s.DB(0).Scan(0, 10, func([]byte, store.Kind) {}); cursor != 0 || s.DB(0).Len() != 1 {
			t.Errorf("with a hint of %d, there are %d keys and the cursor is %d", hint, s.DB(0).Len(), cursor)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	file := readFile(t, "testdata/redis-8.8.0.rdb")
	for cut := 1; cut <= len(file); cut += 1 + cut/16 {
		for _, size := range []int{len(file) - cut, -1} {
			if _, err := rdb.Load(bytes.NewReader(file[:len(file)-cut]), int64(size), newStore()); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("without its last %d bytes: %v", cut, err)
			}
		}
	}
}

func TestLoadStopsAtTheEnd(t *testing.T) {
	file := readFile(t, "testdata/valkey-9.1.0.rdb")
	whole, _ := load(t, file)
	for _, buffer := range []int{16, 100, 1 << 20} {
		s, r := newStore(), bufio.NewReaderSize(iotest.HalfReader(strings.NewReader(string(file)+"next")), buffer)
		if _, err := rdb.Load(r, -1, s); err != nil || s.Used() != whole.Used() {
			t.Errorf("with a buffer of %d: %v, and %d bytes for %d", buffer, err, s.Used(), whole.Used())
		}
		if rest, _ := io.ReadAll(r); string(rest) != "next" {
			t.Errorf("with a buffer of %d, %q is left", buffer, rest)
		}
	}
}

func TestFalseLengthsTakeNoMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector, which runs with -short, slices.Grow allocates twice")
	}
	for _, damaged := range damagedValues[1:] {
		file := fileOf(damaged[0][:1] + "\x01k" + damaged[0][1:])
		for _, size := range []int{len(file), -1} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, _ = rdb.Load(bytes.NewReader(file), int64(size), newStore())
			runtime.ReadMemStats(&after)
			// No string compresses more than 88 times, and a list makes a copy.
			if taken := int(after.TotalAlloc - before.TotalAlloc); taken > 1<<20+200*len(file) {
				t.Errorf("%.40q took %d bytes", damaged[0], taken)
			}
		}
	}
}

// sampleValues returns small values, sound and damaged.
func sampleValues(t testing.TB) (values []string) {
	s, _ := load(t, readFile(t, "testdata/redis-8.8.0.rdb"))
	eachKey(s, func(_ int, key *store.Ref) {
		rdb.Dump(key, func(payload []byte) {
			if len(payload) < 2000 {
				values = append(values, string(payload[:len(payload)-10]))
			}
		})
	})
	for _, damaged := range damagedValues {
		if 0 < len(damaged[0]) && len(damaged[0]) < 2000 {
			values = append(values, damaged[0])
		}
	}
	return values
}

// Commands must cope with any stream that RESTORE lets in.
func TestSpoiledStreams(t *testing.T) {
	c := enginetest.Start(t, enginetest.Options{}).Dial(t)
	r := rand.New(rand.NewPCG(1, 0))
	sound := streamOf("2 1 1 f 0  2 0 0 v 4  3 0 1 v 4  0 1 0 1 g w 6", "\x02\x02\x01"+history[3:7]+"\x03\x01"+group+"\x01"+delivery+"\x01\x01c"+ownerOfOne)
	c.Expect("+OK", "RESTORE", "k", "0", string(sealed(sound)))
	for range 1500 {
		spoiled := []byte(sound)
		spoiled[1+r.IntN(len(spoiled)-1)] = "\x00\x01\x02\x3f\xff09"[r.IntN(7)]
		if c.Do("RESTORE", "k", "0", string(sealed(string(spoiled))), "REPLACE").Type == '-' {
			continue
		}
		for _, command := range []string{"XINFO STREAM k FULL", "XREADGROUP GROUP g c STREAMS k >", "XAUTOCLAIM k g d 0 0", "XADD k MAXLEN 2 * a b"} {
			c.Do(strings.Fields(command)...)
		}
		c.Expect("+OK", "RESTORE", "k", "0", c.Do("DUMP", "k").Text, "REPLACE")
	}
}

// expectStable checks that what was let in can be written, and read again.
func expectStable(t *testing.T, s *store.Store) {
	file := save(s, nil)
	again, _ := load(t, file)
	for db := range databases {
		if s.DB(db).Len() != again.DB(db).Len() {
			t.Fatalf("database %d went from %d keys to %d", db, s.DB(db).Len(), again.DB(db).Len())
		}
	}
	eachKey(s, func(db int, key *store.Ref) {
		other := again.DB(db).Peek(key.Key())
		rdb.Dump(key, func(want []byte) {
			rdb.Dump(&other, func(got []byte) {
				if ordered := key.Packed() || key.Kind() != store.KindSet && key.Kind() != store.KindHash; ordered && !bytes.Equal(got, want) {
					t.Fatalf("%q went from %q to %q", key.Key(), want, got)
				}
			})
		})
	})
}

func FuzzRestore(f *testing.F) {
	for _, value := range sampleValues(f) {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		s := newStore()
		key := s.DB(0).Open([]byte("k"))
		_, _ = rdb.RestoreLibraries(sealed(value), 1<<20)
		if rdb.Restore(sealed(value), 1<<20, func(b *store.Builder) { key.Adopt(b, 0, store.UnknownUse) }) == nil {
			expectStable(t, s)
		}
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(readFile(f, "testdata/redis-6.2.6.rdb"), true)
	for _, value := range sampleValues(f) {
		f.Add(fileOf("\xfa\x01a\x01b\xf5\x01c\xfe\x01\xfb\x01\x01\xfc"+millis+"\xf8\x09"+value[:1]+"\x01k"+value[1:]), len(value)%2 == 0)
	}
	f.Fuzz(func(t *testing.T, file []byte, sized bool) {
		s, size := newStore(), int64(-1)
		if sized {
			size = int64(len(file))
		}
		// The keys before an error must be sound too, and few changes get past the checksum.
		_, _ = rdb.Load(bufio.NewReaderSize(bytes.NewReader(file), 64), size, s)
		expectStable(t, s)
	})
}
