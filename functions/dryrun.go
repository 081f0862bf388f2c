package functions

import (
	"context"
	"log/slog"
	"slices"

	"github.com/tenon-server/tenon/engine/resp"
)

// maxCopies bounds the libraries of a dry run, each of which costs it an attempt.
const maxCopies = 32

const errNotCopied resp.Error = "ERR The dry run has no copy of a library that it needs"

// DryRun holds throwaway copies of libraries, for one attempt at a call. Each is
// loaded afresh from its code, so the call neither sees nor changes the state of
// an installed library.
//
// Nothing can foresee which libraries a call will enter, and loading one in the
// middle of it would hold up the engine. So an attempt that needs another copy is
// stopped, and the caller makes a new DryRun from Wanted.
type DryRun struct {
	originals []*Library
	copies    []*Library // of the first originals
}

// NewDryRun loads copies of libraries. It reads only their code, which never
// changes. The caller must Close the result.
func (l *Loader) NewDryRun(ctx context.Context, originals []*Library, limits Limits) (*DryRun, error) {
	if len(originals) > maxCopies {
		return nil, resp.Errorf("ERR A dry run can enter at most %d libraries", maxCopies)
	}
	quiet := *l
	quiet.logger = slog.New(slog.DiscardHandler)
	d := &DryRun{originals: slices.Clone(originals)}
	for _, original := range originals {
		library, err := quiet.Load(ctx, original.Code, limits)
		if err != nil {
			d.Close()
			return nil, err
		}
		d.copies = append(d.copies, library)
	}
	return d, nil
}

// Wanted returns the libraries that the next attempt needs, or nil if this one
// had all that it needed.
func (d *DryRun) Wanted() []*Library {
	if len(d.originals) == len(d.copies) {
		return nil
	}
	return d.originals
}

// Close frees the copies.
func (d *DryRun) Close() {
	for _, library := range d.copies {
		library.Close()
	}
}

// copyOf finds the copy of an installed function. It goes by names, so that a
// library that is replaced again and again cannot keep a dry run from ending.
func (d *DryRun) copyOf(fn *Function) (*Function, error) {
	i := slices.IndexFunc(d.originals, func(original *Library) bool { return original.Name == fn.Library.Name })
	if i < 0 {
		d.originals = append(d.originals, fn.Library)
		return nil, errNotCopied
	}
	for _, copied := range d.copies[i].Functions {
		if copied.Name == fn.Name {
			return copied, nil
		}
	}
	return nil, resp.Errorf("ERR The dry run's copy of '%s' has no function '%s'. Try again", fn.Library.Name, fn.Name)
}
