package client

import (
	"context"
	"time"
)

// LibraryMetrics is what a library holds, and what its functions have done.
type LibraryMetrics struct {
	Name      string            `json:"name"`
	Memory    int64             `json:"memory"`
	Restarts  int64             `json:"restarts"`
	Functions []FunctionMetrics `json:"functions"`
}

// FunctionMetrics counts a function's calls since it was loaded.
type FunctionMetrics struct {
	Name      string        `json:"name"`
	Calls     int64         `json:"calls"`
	Errors    int64         `json:"errors"`
	Kills     int64         `json:"kills"`
	Rollbacks int64         `json:"rollbacks"`
	Total     time.Duration `json:"total_ns"`
	P50       time.Duration `json:"p50_ns"`
	P99       time.Duration `json:"p99_ns"`
	Max       time.Duration `json:"max_ns"`
}

// Metrics returns the metrics of the libraries, in order of name.
func (c *Client) Metrics(ctx context.Context) ([]LibraryMetrics, error) {
	reply, err := c.do(ctx, "FUNCTION", "METRICS")
	return each(reply, func(r record) LibraryMetrics {
		return LibraryMetrics{
			Name: r.text("name"), Memory: r.int("memory"), Restarts: r.int("restarts"),
			Functions: each(r["functions"], readFunctionMetrics),
		}
	}), err
}

func readFunctionMetrics(r record) FunctionMetrics {
	return FunctionMetrics{
		Name: r.text("name"), Calls: r.int("calls"), Errors: r.int("errors"), Kills: r.int("kills"), Rollbacks: r.int("rollbacks"),
		Total: r.duration("total_ns"), P50: r.duration("p50_ns"), P99: r.duration("p99_ns"), Max: r.duration("max_ns"),
	}
}

// Line is something that a script or function logged.
type Line struct {
	At       time.Time `json:"time"`
	Level    string    `json:"level"`
	Library  string    `json:"library"`
	Function string    `json:"function"`
	Text     string    `json:"text"`
}

// Logs is a stretch of the log.
type Logs struct {
	Lines []Line
	// Missed counts the lines before those, which the server no longer has.
	Missed int64
	// Cursor is where the next stretch starts.
	Cursor int64
}

// Logs returns the log from cursor on. The cursor 0 is its beginning.
func (c *Client) Logs(ctx context.Context, cursor int64) (Logs, error) {
	reply, err := c.do(ctx, "FUNCTION", "LOGS", cursor)
	r := asRecord(reply)
	return Logs{Missed: r.int("missed"), Cursor: r.int("cursor"), Lines: each(r["lines"], func(r record) Line {
		return Line{
			At: time.UnixMilli(r.int("time_ms")), Level: r.text("level"),
			Library: r.text("library"), Function: r.text("function"), Text: r.text("text"),
		}
	})}, err
}
