package codec

import (
	"encoding/binary"
	"math"

	"github.com/tenon-server/tenon/lua/internal/number"
	"github.com/tenon-server/tenon/lua/internal/vm"
)

// The first bytes of MessagePack's formats. A family's wider forms follow its
// first, each with a number twice as long.
const (
	fixMap    = 0x80
	fixArray  = 0x90
	fixString = 0xa0
	nilByte   = 0xc0
	falseByte = 0xc2
	trueByte  = 0xc3
	float4    = 0xca
	float8    = 0xcb
	unsigned1 = 0xcc
	signed1   = 0xd0
	string1   = 0xd9
	array2    = 0xdc
	map2      = 0xde
	negative  = 0xe0
)

// packedDepth is the depth at which a table is packed as nil.
const packedDepth = 16

func msgpackEntries() []vm.Entry {
	entries := vm.Natives(map[string]vm.Native{
		"pack":       packMessages,
		"unpack":     func(t *vm.Thread) int { return unpackMessages(t, 0, 0) },
		"unpack_one": func(t *vm.Thread) int { return unpackMessages(t, 1, t.OptionalInt(2, 0)) },
		"unpack_limit": func(t *vm.Thread) int {
			return unpackMessages(t, t.IntArg(2), t.OptionalInt(3, 0))
		},
	})
	return append(entries,
		vm.Entry{Name: "_NAME", Value: vm.String("cmsgpack")},
		vm.Entry{Name: "_VERSION", Value: vm.String("lua-cmsgpack 0.4.0")})
}

type packer struct {
	thread *vm.Thread
	out    *vm.Buffer
}

func packMessages(t *vm.Thread) int {
	t.ArgCheck(t.Count() > 0, 0, "MessagePack pack needs input.")
	p := packer{t, t.OpenBuffer()}
	for _, v := range t.Args() {
		p.value(v, 0)
	}
	return t.Return(p.out.Close())
}

// head writes a first byte, and the low size bytes of n.
func (p packer) head(first byte, n uint64, size int) {
	var wide [8]byte
	binary.BigEndian.PutUint64(wide[:], n)
	p.out.Grow(1 + size)
	p.out.Bytes = append(append(p.out.Bytes, first), wide[8-size:]...)
}

// shortest writes n in the narrowest form of a family whose first has size bytes.
// The magnitude says how many bits it needs.
func (p packer) shortest(first byte, size int, n, magnitude uint64) {
	for size < 8 && magnitude>>(8*size) != 0 {
		first, size = first+1, 2*size
	}
	p.head(first, n, size)
}

// length writes a length, inside the first byte if it is less than fixed.
func (p packer) length(n int, fix byte, fixed int, first byte, size int) {
	if n < fixed {
		p.out.AddByte(fix | byte(n))
	} else {
		p.shortest(first, size, uint64(n), uint64(n))
	}
}

func (p packer) value(v vm.Value, depth int) {
	p.thread.Work(valueWork)
	switch v := v.(type) {
	case vm.String:
		p.length(len(v), fixString, 32, string1, 1)
		p.out.Add(string(v))
	case vm.Number:
		p.number(float64(v))
	case vm.Bool:
		if v {
			p.out.AddByte(trueByte)
		} else {
			p.out.AddByte(falseByte)
		}
	default:
		if table, ok := vm.AsTable(v); ok && depth < packedDepth {
			p.table(table, depth)
		} else {
			p.out.AddByte(nilByte)
		}
	}
}

func (p packer) number(f float64) {
	switch n := number.Int64(f); {
	case float64(n) != f && float64(float32(f)) == f:
		p.head(float4, uint64(math.Float32bits(float32(f))), 4)
	case float64(n) != f:
		p.head(float8, math.Float64bits(f), 8)
	case -32 <= n && n < 128:
		p.out.AddByte(byte(n))
	case n > 0:
		p.shortest(unsigned1, 1, uint64(n), uint64(n))
	default:
		p.shortest(signed1, 1, uint64(n), uint64(^n)<<1)
	}
}

func (p packer) table(table *vm.Table, depth int) {
	count, largest, isList := 0, vm.Number(0), true
	for key := range table.All(p.thread.Machine) {
		n, ok := key.(vm.Number)
		count, largest, isList = count+1, max(largest, n), isList && ok && n > 0 && vm.Number(int(n)) == n
	}
	if isList && largest == vm.Number(count) {
		p.length(count, fixArray, 16, array2, 2)
		for i := range count {
			p.value(table.GetInt(i+1), depth+1)
		}
		return
	}
	p.length(count, fixMap, 16, map2, 2)
	for key, v := range table.All(p.thread.Machine) {
		p.value(key, depth+1)
		p.value(v, depth+1)
	}
}

type unpacker struct {
	thread *vm.Thread
	rest   string
}

// unpackMessages returns every value of a string. With a limit or an offset, it
// returns where the next one starts, or -1, and up to limit values.
func unpackMessages(t *vm.Thread, limit, offset int) int {
	data := t.StringArg(1)
	if offset < 0 || limit < 0 {
		t.Errorf("Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	}
	if offset > len(data) {
		t.Errorf("Start offset %d greater than input length %d.", offset, len(data))
	}
	all := limit == 0 && offset == 0
	u, count := unpacker{t, data[offset:]}, 0
	t.Pin()
	for ; u.rest != "" && (all || count < limit); count++ {
		if !t.Fits(1) {
			t.Errorf("stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
		}
		t.Push(u.value(1))
	}
	t.Unpin()
	if all {
		return count
	}
	next := -1
	if u.rest != "" {
		next = len(data) - len(u.rest)
	}
	t.Args()[t.Count()-count-1] = t.Int(next)
	return count + 1
}

func (u *unpacker) take(n int) string {
	if n > len(u.rest) {
		u.thread.Errorf("Missing bytes in input.")
	}
	taken := u.rest[:n]
	u.rest = u.rest[n:]
	return taken
}

func (u *unpacker) unsigned(size int) (n uint64) {
	for _, c := range []byte(u.take(size)) {
		n = n<<8 | uint64(c)
	}
	return n
}

func (u *unpacker) value(depth int) vm.Value {
	t := u.thread
	t.Work(valueWork)
	switch first := u.take(1)[0]; {
	case first < fixMap || first >= negative:
		return t.Int(int(int8(first)))
	case first < fixArray:
		return u.table(int(first-fixMap), true, depth)
	case first < fixString:
		return u.table(int(first-fixArray), false, depth)
	case first < nilByte:
		return t.Machine.String(u.take(int(first - fixString)))
	case first == nilByte:
		return vm.Nil
	case first == falseByte || first == trueByte:
		return vm.Bool(first == trueByte)
	case first == float4:
		return t.Number(float64(math.Float32frombits(uint32(u.unsigned(4)))))
	case first == float8:
		return t.Number(math.Float64frombits(u.unsigned(8)))
	case first-unsigned1 < 4:
		return t.Number(float64(int64(u.unsigned(1 << (first - unsigned1))))) // from 2^63 on it wraps, as in Redis
	case first-signed1 < 4:
		size := 1 << (first - signed1)
		return t.Number(float64(signExtend(u.unsigned(size), size)))
	case first-string1 < 3:
		return t.Machine.String(u.take(int(u.unsigned(1 << (first - string1)))))
	case first-array2 < 2:
		return u.table(int(u.unsigned(2<<(first-array2))), false, depth)
	case first-map2 < 2:
		return u.table(int(u.unsigned(2<<(first-map2))), true, depth)
	}
	t.Errorf("Bad data format in input.")
	return nil
}

func signExtend(n uint64, size int) int64 {
	unused := 64 - 8*min(size, 8)
	return int64(n<<unused) >> unused
}

func (u *unpacker) table(length int, keyed bool, depth int) vm.Value {
	t := u.thread
	if depth >= maxNesting {
		t.Errorf("stack overflow (in function mp_decode_to_lua_array)")
	}
	table := t.NewTable(0, 0)
	for i := range length {
		if keyed {
			t.RawSet(table, u.value(depth+1), u.value(depth+1))
		} else {
			table.SetInt(t.Machine, i+1, u.value(depth+1))
		}
	}
	return table.Value()
}
