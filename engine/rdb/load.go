package rdb

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/engine/store"
)

// Contents is what a file has besides its keys.
type Contents struct {
	Version int
	// Libraries is the code of each, in any language.
	Libraries [][]byte
	Aux       map[string]string
	// Keys counts those that were loaded.
	Keys int
}

// Load reads one file into a store that nothing else uses. Keys that have expired
// are kept, so the store's Expiry should be ExpiryIgnore; its Now and Usage decide
// when the keys count as last used. size is the input's length, or -1 if unknown.
//
// If r is a *bufio.Reader, it is left at the end of the file; a buffer of 64 KB or
// more is quickest. Any error is an *Error, and leaves some of the keys in the store.
func Load(r io.Reader, size int64, into *store.Store) (Contents, error) {
	source, buffered := r.(*bufio.Reader)
	if !buffered {
		source = bufio.NewReaderSize(r, 4*chunk)
	}
	l := &loader{store: into, db: into.DB(0), use: store.UnknownUse, reserved: map[*store.DB]int{}}
	l.input = input{source: source, size: size, maxString: math.MaxInt32, allowance: math.MaxInt64}
	l.contents.Aux = map[string]string{}
	err := l.run(l.file)
	if err == nil {
		return l.contents, nil
	}
	if l.inValue {
		err.Key, err.DB = append([]byte{}, l.key...), l.db.Index()
	}
	return l.contents, err
}

type loader struct {
	decoder
	store    *store.Store
	db       *store.DB
	contents Contents

	reserved    map[*store.DB]int // keys
	allReserved int64

	key     []byte
	inValue bool
	// These come in records of their own, and apply to the next key.
	expireAt int64
	use      store.Use
}

func (l *loader) file() {
	l.contents.Version = l.version()
	for op := l.byte(); op != opEnd; op = l.byte() {
		if op < opExtension {
			l.keyAndValue(op)
		} else {
			l.record(op)
		}
	}
	for db, keys := range l.reserved {
		if db.Len() < keys/2 {
			db.Resize(db.Len())
		}
	}
	l.release()
	if sum := l.sum; l.contents.Version >= firstChecksummed {
		// A server that is told not to checksum writes zero.
		if stated := binary.LittleEndian.Uint64(l.fixed(checksumSize)); stated != sum && stated != 0 {
			damaged("the checksum is wrong")
		}
		l.release()
	}
}

func (l *loader) version() int {
	magic := string(l.fixed(magicSize))
	digits, isRedis := strings.CutPrefix(magic, redisMagic)
	digits, isValkey := strings.CutPrefix(digits, valkeyMagic)
	version, err := strconv.Atoi(digits)
	if err != nil || isRedis == isValkey {
		damaged("this is not an RDB file, as it starts with " + strconv.Quote(magic))
	}
	if !readable(version) {
		unsupported("RDB version %d; the newest known are Redis's %d and Valkey's %d", version, newestRedis, valkeyVersion)
	}
	return version
}

func readable(version int) bool {
	return 1 <= version && version <= newestRedis || version == valkeyVersion
}

func (l *loader) record(op byte) {
	switch op {
	case opExpiryMillis:
		l.expireAt = max(1, l.millis()) // zero would mean never
	case opExpirySeconds:
		l.expireAt = max(1, 1000*signed(l.fixed(4)))
	case opIdle:
		l.use.IdleSeconds = int64(l.length())
	case opFrequency:
		l.use.Frequency = int64(l.byte())
	case opSelectDB:
		index := l.length()
		if index >= uint64(l.store.Databases()) {
			unsupported("database %d, while the setting 'databases' is %d", index, l.store.Databases())
		}
		l.db = l.store.DB(int(index))
	case opSlotSizes:
		l.length() // the slot,
		l.length() // its keys,
		l.length() // and those that expire
	case opSizeHint:
		l.reserve(l.length())
		l.length() // the keys that expire
	case opAux:
		if name := string(l.string()); name != libraryAux {
			l.contents.Aux[name] = string(l.string())
			break
		}
		fallthrough
	case opFunction:
		l.contents.Libraries = append(l.contents.Libraries, bytes.Clone(l.string()))
	case opFunctionDraft:
		unsupported("a function from a release candidate of Redis 7.0")
	case opModuleAux:
		unsupported("data of the module type %s", moduleName(l.length()))
	default:
		l.refuse(op)
	}
}

// reserve makes room for a database's keys, which saves moving them as they come.
// The hints may be false, so together they get room in proportion to the input.
func (l *loader) reserve(keys uint64) {
	if l.db.Len() == 0 && keys <= uint64(max(0, l.left()/usualElement-l.allReserved)) {
		l.db.Resize(int(keys))
		l.reserved[l.db] = int(keys)
		l.allReserved += int64(keys)
	}
}

func (l *loader) keyAndValue(valueType byte) {
	l.key, l.inValue = append(l.key[:0], l.string()...), true
	l.value(valueType)
	// Faults in old versions of Redis left empty collections, which it too passes over.
	if !l.builder.Empty() {
		key := l.db.Peek(l.key)
		if key.Exists() {
			damaged("the key comes twice")
		}
		key.Adopt(&l.builder, l.expireAt, l.use)
		l.contents.Keys++
	}
	l.inValue, l.expireAt, l.use = false, 0, store.UnknownUse
}
