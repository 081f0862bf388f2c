package functions

import (
	"context"
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
)

// Batch is libraries that are installed together or not at all.
type Batch []*Library

// Close frees libraries that are not installed.
func (b Batch) Close() {
	for _, library := range b {
		library.Close()
	}
}

// LoadAll is Load for several libraries, each under limits of its own.
func (l *Loader) LoadAll(ctx context.Context, codes [][]byte, limits Limits) (Batch, error) {
	var batch Batch
	for _, code := range codes {
		library, err := l.Load(ctx, code, limits)
		if err != nil {
			batch.Close()
			return nil, err
		}
		batch = append(batch, library)
	}
	return batch, nil
}

// Policy says what becomes of the installed libraries when a batch joins them.
type Policy uint8

// The policies.
const (
	// Append keeps them all, and fails if a name is taken.
	Append Policy = iota
	// Replace removes those that have the names of new ones.
	Replace
	// Flush removes them all.
	Flush
)

// InstallAll is Install for a batch.
func (ls *Libraries) InstallAll(batch Batch, policy Policy) error {
	var incoming Libraries
	for _, library := range batch {
		if err := incoming.Install(library, false); err != nil {
			return err
		}
	}
	if policy == Flush {
		ls.Flush()
	}
	if err := ls.checkRoom(&incoming, policy); err != nil {
		return err
	}
	for _, library := range batch { // first, as a function may move from one to another
		ls.Delete(library.Name)
	}
	for _, library := range batch {
		_ = ls.Install(library, false) // its names are free by now
	}
	return nil
}

func (ls *Libraries) checkRoom(incoming *Libraries, policy Policy) error {
	libraries := incoming.All()
	for _, library := range libraries {
		if policy == Append && ls.byName[library.Name] != nil {
			return resp.Errorf("ERR Library %s already exists", library.Name)
		}
	}
	for _, library := range libraries {
		for _, fn := range library.Functions {
			if taken := ls.functions[strings.ToLower(fn.Name)]; taken != nil && incoming.byName[taken.Library.Name] == nil {
				return resp.Errorf("ERR Function %s already exists", fn.Name)
			}
		}
	}
	return nil
}
