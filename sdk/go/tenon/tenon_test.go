package tenon

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"
)

// What needs a server is tested with the WebAssembly runtime.

func TestNumbersParseAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		text := make([]byte, random.IntN(21))
		for i := range text {
			const alphabet = "0123456789012345678901234567890123456789..-e"
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		n, intErr := toInt(string(text))
		if want, err := strconv.ParseInt(string(text), 10, 64); n != want || (intErr == nil) != (err == nil) {
			t.Fatalf("%q: got %d, %v", text, n, intErr)
		}
		f, floatErr := toFloat(string(text))
		if want, err := strconv.ParseFloat(string(text), 64); f != want || (floatErr == nil) != (err == nil) {
			t.Fatalf("%q: got %g, %v", text, f, floatErr)
		}
	}
}

func TestArguments(t *testing.T) {
	type id string
	list, _ := appendAny(nil, []any{"x", 2, true}, 0)
	out, err := appendArgs(nil, []any{
		id("a"), int8(-1), uint64(1 << 63), float32(0.1), false, 1500 * time.Microsecond,
		[2]byte{'h', 'i'}, [][]string{{"b"}, {"c"}}, Value{string(list)},
	})
	var got []string
	var arg Value
	for rest := string(out); rest != ""; got = append(got, arg.String()) {
		arg, rest = split(rest)
	}
	if want := "[a -1 9223372036854775808 0.1 0 2 hi b c x 2 1]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
	for _, refused := range []any{nil, Value{}, time.Time{}, map[string]int{}, []any{new(int)}} {
		if _, err := appendArgs(nil, []any{refused}); err == nil {
			t.Errorf("%#v was accepted", refused)
		}
	}
}

func TestResults(t *testing.T) {
	type node struct {
		UserIDs  []uint16
		HTTPCode *int
		Renamed  error  `tenon:"why"`
		Skipped  func() `tenon:"-"`
		Next     *node
	}
	cycle := new(node)
	cycle.Next = cycle
	for _, c := range []struct {
		value any
		want  string
	}{
		{node{UserIDs: []uint16{1}, Renamed: errors.New("no")}, "map[user_ids:[1] http_code: why:ERR no next:]"},
		{map[int][2]bool{10: {true}, 9: {}}, "map[9:[false false] 10:[true false]]"},
		{[]any{netip.IPv6Loopback(), big.NewInt(7), [2]byte{'o', 'k'}, time.Second, Value{}}, "[::1 7 ok 1000 ]"},
		{fmt.Errorf("while trying: %w", Error("BUSY now")), "BUSY while trying: BUSY now"},
		{map[string]any{"b": []string{"x"}, "a": map[string]int64{"n": 1}, "c": Key("k")}, "map[a:map[n:1] b:[x] c:k]"},
		{Map{"key"}, "a tenon.Map has a key with no value"},
		{[]chan int{}, "a function's result cannot hold a chan int"},
		{cycle, "the result is nested more than 1000 deep"},
	} {
		out, err := appendAny(nil, c.value, 0)
		got := fmt.Sprint(err)
		if err == nil {
			got = Value{string(out)}.String()
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestInput(t *testing.T) {
	var in struct {
		Address netip.Addr `tenon:"from"`
		First   Key
		Others  []Key
		Blobs   [][]byte
	}
	plan, err := planInput(reflect.TypeOf(in))
	if err != nil {
		t.Fatal(err)
	}
	fill := func(args ...string) error {
		keys, _ := appendAny(nil, []string{"a", "b", "c"}, 0)
		input, _ := appendAny(keys, args, 0)
		return plan.fill(unsafe.Pointer(&in), Value{string(input)})
	}
	if err := fill("::1", "x", "yz"); err != nil || fmt.Sprintf("%s", in) != "{::1 a [b c] [x yz]}" {
		t.Errorf("got %s, %v", in, err)
	}
	if err := fill("home"); err == nil || !strings.HasPrefix(err.Error(), "argument 'from' is invalid: ") {
		t.Errorf("got %v", err)
	}
}

func TestMistakesFailTheLoad(t *testing.T) {
	saved := library
	t.Cleanup(func() { library = saved })
	for want, register := range map[string]func(){
		"main never runs":  func() {},
		"must be a struct": func() { Register("f", func(*Call, string) (int, error) { return 0, nil }) },
		"field M has type": func() { Register("f", func(*Call, struct{ M map[int]int }) (int, error) { return 0, nil }) },
		"cannot hold":      func() { Register("f", func(*Call, struct{}) (func(), error) { return nil, nil }) },
		"B cannot follow 'a'": func() {
			Register("f", func(*Call, struct {
				A *int
				B int
			}) (int, error) {
				return 0, nil
			})
		},
	} {
		library.functions, library.err = nil, nil
		register()
		if err := (Value{string(describe(nil))}).Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
