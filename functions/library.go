package functions

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tenon-server/tenon/engine/resp"
)

// Library is a named set of functions, loaded and replaced as one.
type Library struct {
	Name string
	// Engine is the runtime's name as FUNCTION LIST shows it.
	Engine string
	// Language is what the library was written in, in lower case.
	Language string
	// Code is what FUNCTION LOAD was given, and Checksum its SHA-256.
	Code      []byte
	Checksum  [sha256.Size]byte
	Functions []*Function
	// LoadTime is how long the load took, which ended at LoadedAt.
	LoadTime time.Duration
	LoadedAt time.Time
	// Portable says that Redis and Valkey would load it too.
	Portable bool

	program   Program
	restarter Restarter
}

// Memory returns the bytes that the library holds between calls.
func (l *Library) Memory() int { return len(l.Code) + l.program.Memory() }

// Restarts returns how often the library has lost the state that it keeps between calls.
func (l *Library) Restarts() int64 { return l.restarter.Restarts() }

// Restarting is Restarter.Restarting.
func (l *Library) Restarting() <-chan struct{} { return l.restarter.Restarting() }

// Close frees a library that is not installed.
func (l *Library) Close() { l.program.Close() }

func (l *Library) declare(manifest Manifest) error {
	l.Name, l.Language = cmp.Or(l.Name, manifest.Library), manifest.Language
	if !validName(l.Name) {
		return errLibraryName
	}
	if len(manifest.Functions) == 0 {
		return resp.Error("ERR No functions registered")
	}
	l.Portable = manifest.Portable && portableText(l.Code)
	declared := make(map[string]bool, len(manifest.Functions))
	for _, declaration := range manifest.Functions {
		if err := CheckName(declaration.Name); err != nil {
			return err
		}
		key := strings.ToLower(declaration.Name)
		if declared[key] {
			return resp.Errorf("ERR Function %s already exists", declaration.Name)
		}
		declared[key] = true
		l.Portable = l.Portable && !declaration.Flags.Has(Atomic)
		l.Functions = append(l.Functions, &Function{Declaration: declaration, Library: l})
	}
	return nil
}

// portableText rules out a byte-order mark, a first line that ends in a bare CR, and
// a zero byte, at which Valkey stops.
func portableText(code []byte) bool {
	line, _, _ := bytes.Cut(code, []byte("\n"))
	bareCR := bytes.IndexByte(bytes.TrimSuffix(line, []byte("\r")), '\r') >= 0
	return bytes.HasPrefix(code, []byte("#!")) && !bareCR && bytes.IndexByte(code, 0) < 0
}

// CheckName returns an error unless name can be a function's.
func CheckName(name string) error {
	if !validName(name) {
		return errFunctionName
	}
	return nil
}

func validName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool {
		return c != '_' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
	})
}

// Libraries holds the installed libraries. As in Redis, function names ignore
// case and are unique across libraries. The zero value is empty and ready.
type Libraries struct {
	byName      map[string]*Library
	functions   map[string]*Function // by lower-case name
	recent      *Function            // the last that was found, which is often the next
	memoryLimit int
	trimmed     int64
}

// Function returns the function with the given name, or nil.
func (ls *Libraries) Function(name []byte) *Function {
	if ls.recent != nil && ls.recent.Name == string(name) {
		return ls.recent
	}
	if ls.recent = ls.functions[string(name)]; ls.recent == nil {
		var lower [64]byte
		ls.recent = ls.functions[string(appendLower(lower[:0], name))]
	}
	return ls.recent
}

// All returns the libraries in order of name.
func (ls *Libraries) All() []*Library {
	return slices.SortedFunc(maps.Values(ls.byName), func(a, b *Library) int { return cmp.Compare(a.Name, b.Name) })
}

// Install adds a library and takes ownership of it. On an error nothing has
// changed, and the library is still the caller's.
func (ls *Libraries) Install(library *Library, replace bool) error {
	old := ls.byName[library.Name]
	if old != nil && !replace {
		return resp.Errorf("ERR Library '%s' already exists", library.Name)
	}
	for _, fn := range library.Functions {
		if taken := ls.Function([]byte(fn.Name)); taken != nil && taken.Library != old {
			return resp.Errorf("ERR Function %s already exists", fn.Name)
		}
	}
	ls.Delete(library.Name)
	if ls.byName == nil {
		ls.byName, ls.functions = map[string]*Library{}, map[string]*Function{}
	}
	ls.byName[library.Name] = library
	for _, fn := range library.Functions {
		ls.functions[strings.ToLower(fn.Name)] = fn
	}
	ls.shrink()
	return nil
}

// Delete removes and closes a library, and reports whether it existed.
func (ls *Libraries) Delete(name string) bool {
	library := ls.byName[name]
	if library == nil {
		return false
	}
	delete(ls.byName, name)
	ls.recent = nil
	for _, fn := range library.Functions {
		delete(ls.functions, strings.ToLower(fn.Name))
	}
	library.Close()
	return true
}

// Flush removes every library.
func (ls *Libraries) Flush() {
	for name := range ls.byName {
		ls.Delete(name)
	}
}

// ResetStats clears the statistics of every function.
func (ls *Libraries) ResetStats() {
	ls.trimmed = 0
	for _, fn := range ls.functions {
		fn.Stats = Stats{}
	}
}

func appendLower(dst, text []byte) []byte {
	for _, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}
