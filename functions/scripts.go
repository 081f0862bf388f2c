package functions

import (
	"container/list"
	"crypto/sha1"
	"encoding/hex"

	"github.com/tenon-server/tenon/engine/resp"
)

// maxEvalScripts is how many scripts EVAL alone keeps cached, as in Valkey.
const maxEvalScripts = 500

// Scripts caches compiled scripts. Those that only EVAL brought are evicted, the
// least recently used first; those from SCRIPT LOAD stay.
type Scripts struct {
	runtime ScriptRuntime
	bySHA   map[string]*script
	byCode  map[string]*script // spares EVAL the SHA-1
	recent  list.List          // of the evictable *script, oldest first
	bytes   int

	// Evicted counts the scripts that were dropped to make room.
	Evicted int64
}

type script struct {
	Function
	code  string
	place *list.Element // in Scripts.recent; nil once pinned
}

// NewScripts returns an empty cache for the first of runtimes that serves EVAL.
func NewScripts(runtimes []Runtime) *Scripts {
	s := &Scripts{}
	for _, rt := range runtimes {
		if scripting, ok := rt.(ScriptRuntime); ok {
			s.runtime = scripting
			break
		}
	}
	s.Flush()
	return s
}

// Compile returns the script with the given code, from the cache if it is there.
// A pinned script is never evicted.
func (s *Scripts) Compile(code []byte, pin bool) (*Function, error) {
	entry := s.byCode[string(code)]
	if entry == nil {
		var err error
		if entry, err = s.compile(string(code)); err != nil {
			return nil, err
		}
		s.add(entry, pin)
	}
	if pin && entry.place != nil {
		s.recent.Remove(entry.place)
		entry.place = nil
	}
	return s.use(entry), nil
}

// Lookup returns the script with the given SHA-1, in either case, or nil.
func (s *Scripts) Lookup(sha []byte) *Function {
	if entry := s.find(sha); entry != nil {
		return s.use(entry)
	}
	return nil
}

// Code returns the text of the script with the given SHA-1. That is not a use of it.
func (s *Scripts) Code(sha []byte) (code string, cached bool) {
	if entry := s.find(sha); entry != nil {
		return entry.code, true
	}
	return "", false
}

func (s *Scripts) find(sha []byte) *script {
	if entry := s.bySHA[string(sha)]; entry != nil {
		return entry
	}
	var lower [2 * sha1.Size]byte
	return s.bySHA[string(appendLower(lower[:0], sha))]
}

// Len returns the number of cached scripts.
func (s *Scripts) Len() int { return len(s.bySHA) }

// Bytes returns the size of the cached scripts' code.
func (s *Scripts) Bytes() int { return s.bytes }

// Flush empties the cache.
func (s *Scripts) Flush() {
	s.bySHA, s.byCode, s.bytes = map[string]*script{}, map[string]*script{}, 0
	s.recent.Init()
}

func (s *Scripts) use(entry *script) *Function {
	if entry.place != nil {
		s.recent.MoveToBack(entry.place)
	}
	return &entry.Function
}

func (s *Scripts) add(entry *script, pin bool) {
	s.bySHA[entry.Name], s.byCode[entry.code] = entry, entry
	s.bytes += len(entry.code)
	if pin {
		return
	}
	entry.place = s.recent.PushBack(entry)
	if s.recent.Len() > maxEvalScripts {
		oldest := s.recent.Remove(s.recent.Front()).(*script)
		delete(s.bySHA, oldest.Name)
		delete(s.byCode, oldest.code)
		s.bytes -= len(oldest.code)
		s.Evicted++
	}
}

func (s *Scripts) compile(code string) (*script, error) {
	if s.runtime == nil {
		return nil, resp.Error("ERR This server has no runtime for scripts")
	}
	text := []byte(code)
	header, source, ok := splitShebang(text)
	if !ok {
		return nil, resp.Error("ERR Invalid script shebang")
	}
	flags := Undeclared
	if header != nil {
		if header.engine != s.runtime.Name() {
			return nil, resp.Errorf("ERR Unexpected engine in script shebang: #!%s", header.engine)
		}
		var err error
		if flags, err = header.scriptFlags(); err != nil {
			return nil, err
		}
	}
	sum := sha1.Sum(text)
	source.Name = hex.EncodeToString(sum[:])
	body, err := s.runtime.CompileScript(source)
	if err != nil {
		return nil, asReply(err)
	}
	return &script{Function: Function{Declaration: Declaration{Name: source.Name, Flags: flags, Body: body}}, code: code}, nil
}
