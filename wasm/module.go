package wasm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"

	"github.com/tenon-server/tenon/wasm/internal/meter"
)

// compiledBytesPerByte estimates the native code and tables that a byte of a
// module becomes, which wazero does not report.
const compiledBytesPerByte = 5

// module is metered and compiled code.
type module struct {
	engine   wazero.Runtime
	compiled wazero.CompiledModule
	size     int
	language string // empty if the module does not say

	// release gives up one use of it.
	release func()
}

// compile uses one goroutine, so that a module that makes the compiler panic
// cannot take the server with it.
func compile(ctx context.Context, engine wazero.Runtime, code []byte) (_ *module, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = invalidModule(code, fmt.Errorf("the compiler failed on it: %v", cause))
		}
	}()
	metered, err := meter.Instrument(code)
	if err != nil {
		return nil, invalidModule(code, err)
	}
	if err := checkLinks(engine, metered); err != nil {
		return nil, err
	}
	compiled, err := engine.CompileModule(ctx, metered.Binary)
	if err != nil {
		return nil, invalidModule(code, err)
	}
	m := &module{engine: engine, compiled: compiled, size: len(metered.Binary) * compiledBytesPerByte, language: languageOf(metered)}
	if err := checkSignatures(engine, compiled); err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func languageOf(m *meter.Module) string {
	for _, known := range []string{"\x04Rust", "\x02Go"} { // each after its length
		if bytes.Contains(m.Producers, []byte(known)) {
			return strings.ToLower(known[1:])
		}
	}
	return ""
}

func (m *module) close() {
	_ = m.compiled.Close(context.Background()) // it only drops a reference
}

type checksum = [sha256.Size]byte

// moduleCache shares the modules that are in use, or being compiled. Applications that
// load their library each time they start then wait for one compile at most.
type moduleCache struct {
	mu       sync.Mutex
	bySHA256 map[checksum]*cached
}

type cached struct {
	module func() (*module, error)
	uses   int
}

// open returns the module of code, from compile unless it is in use already. The
// caller must release it.
func (c *moduleCache) open(code []byte, compile func() (*module, error)) (*module, error) {
	sum := sha256.Sum256(code)
	c.mu.Lock()
	entry := c.bySHA256[sum]
	if entry == nil {
		entry = &cached{module: sync.OnceValues(func() (*module, error) {
			m, err := compile()
			if err == nil {
				m.release = func() { c.release(sum) }
			}
			return m, err
		})}
		c.bySHA256[sum] = entry
	}
	entry.uses++
	c.mu.Unlock()

	m, err := entry.module()
	if err != nil {
		c.release(sum)
	}
	return m, err
}

func (c *moduleCache) release(sum checksum) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.bySHA256[sum]
	if entry.uses--; entry.uses == 0 {
		delete(c.bySHA256, sum)
		if m, err := entry.module(); err == nil {
			m.close()
		}
	}
}
