package functions

import (
	"context"
	"log/slog"
	"time"
)

// DryRun holds the throwaway copies of the libraries that one call enters. Each is
// loaded afresh from its code, so the call neither sees nor changes the state of
// an installed library. The owner must Close it.
type DryRun struct {
	loader Loader
	limits Limits
	copies map[*Library]*Library // by original
}

// NewDryRun returns a DryRun whose copies are loaded under limits.
func (l *Loader) NewDryRun(limits Limits) *DryRun {
	quiet := *l
	quiet.logger = slog.New(slog.DiscardHandler)
	return &DryRun{loader: quiet, limits: limits, copies: map[*Library]*Library{}}
}

// Prepare copies a library before the call, off the engine. It reads only the
// library's code, which never changes.
func (d *DryRun) Prepare(ctx context.Context, original *Library) error {
	library, err := d.loader.Load(ctx, original.Code, d.limits)
	if err == nil {
		d.copies[original] = library
	}
	return err
}

// Close frees the copies.
func (d *DryRun) Close() {
	for _, library := range d.copies {
		library.Close()
	}
	clear(d.copies)
}

// standIn returns a function that runs a copy of fn, and has statistics of its own.
func (d *DryRun) standIn(fn *Function) *Function {
	standIn := &Function{Declaration: fn.Declaration, Library: fn.Library}
	standIn.Body = copiedBody{d, fn}
	return standIn
}

type copiedBody struct {
	dryRun   *DryRun
	original *Function
}

func (b copiedBody) Run(call *Call) error {
	d, original := b.dryRun, b.original.Library
	if d.copies[original] == nil {
		library, err := d.loadDuring(call, original.Code)
		if err != nil {
			return call.Stop(err)
		}
		d.copies[original] = library
	}
	for _, fn := range d.copies[original].Functions {
		if fn.Name == b.original.Name {
			return fn.Body.Run(call)
		}
	}
	return ErrNotFound // it registers other functions each time
}

// loadDuring copies a library that nothing could foresee the call entering. A
// compiler does not poll, so it works on a goroutine while the call waits.
func (d *DryRun) loadDuring(call *Call, code []byte) (*Library, error) {
	type outcome struct {
		library *Library
		err     error
	}
	ctx, abandon := context.WithCancel(context.Background())
	defer abandon()
	loaded := make(chan outcome)
	go func() {
		library, err := d.loader.Load(ctx, code, d.limits)
		select {
		case loaded <- outcome{library, err}:
		case <-ctx.Done():
			if err == nil {
				library.Close()
			}
		}
	}()
	for {
		select {
		case result := <-loaded:
			return result.library, result.err
		case <-time.After(time.Millisecond):
			if err := call.Poll(); err != nil {
				return nil, err
			}
		}
	}
}
