package servercmd

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/heap"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func memoryUsage(c *engine.Call) error {
	// Sizes are kept up to date, so SAMPLES changes nothing.
	for option := range slices.Chunk(c.Args[3:], 2) {
		if len(option) < 2 || !engine.Is(option[0], "samples") {
			return arg.ErrSyntax
		}
		if samples, err := arg.Int(option[1]); err != nil {
			return err
		} else if samples < 0 {
			return arg.ErrSyntax
		}
	}
	key := c.DB.Peek(c.Args[2])
	if !key.Exists() {
		return c.Null()
	}
	return c.Int(key.Memory())
}

func memoryStats(c *engine.Call) error {
	e, keys := c.Engine, 0
	for i := range e.Store.Databases() {
		keys += e.Store.DB(i).Len()
	}
	w, resident := c.Reply, heap.Resident()
	w.Map(8)
	resp.Field(w, "peak.allocated").Int(int64(e.PeakMemory()))
	resp.Field(w, "total.allocated").Int(int64(e.UsedMemory()))
	resp.Field(w, "startup.allocated").Int(engine.StartupMemory)
	resp.Field(w, "keys.count").Int(int64(keys))
	resp.Field(w, "keys.bytes-per-key").Int(int64(e.Store.Used() / max(keys, 1)))
	resp.Field(w, "dataset.bytes").Int(int64(e.Store.Used()))
	resp.Field(w, "fragmentation").Double(float64(resident) / float64(e.UsedMemory()))
	resp.Field(w, "fragmentation.bytes").Int(int64(resident - e.UsedMemory()))
	return nil
}

func purge(*engine.Call) engine.Work {
	return func(context.Context) (engine.Result, error) {
		debug.FreeOSMemory()
		return nil, nil
	}
}
