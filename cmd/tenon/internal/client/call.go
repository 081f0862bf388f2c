package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// Call calls a function. words are what follows FCALL: the function's name, the
// number of keys, the keys and the arguments. The function's error is a Refusal.
func (c *Client) Call(ctx context.Context, words []string) (reply any, err error) {
	return c.call(ctx, []any{"FCALL"}, words)
}

// Trace is the report of a call.
type Trace struct {
	Reply      any           `json:"reply"`
	Error      string        `json:"error,omitempty"`
	RolledBack bool          `json:"rolled_back"`
	Took       time.Duration `json:"duration_ns"`
	Steps      []Step        `json:"steps"`
}

// Step is one thing that a call did. Its kind decides which fields it has.
type Step struct {
	Kind       string        `json:"kind"`
	Depth      int64         `json:"depth"`
	At         time.Duration `json:"at_ns"`
	Level      string        `json:"level,omitempty"`
	Text       string        `json:"text,omitempty"`
	Reply      string        `json:"reply,omitempty"`
	Error      string        `json:"error,omitempty"`
	Took       time.Duration `json:"duration_ns,omitempty"`
	RolledBack bool          `json:"rolled_back,omitempty"`
	Skipped    int64         `json:"skipped,omitempty"`
}

// Trace is Call with a report, which has the function's error if it fails.
func (c *Client) Trace(ctx context.Context, words []string, dryRun bool) (Trace, error) {
	subcommand := "TRACE"
	if dryRun {
		subcommand = "DRYRUN"
	}
	reply, err := c.call(ctx, []any{"FUNCTION", subcommand}, words)
	r := asRecord(reply)
	return Trace{
		Reply: r["reply"], Error: r.text("error"), RolledBack: field[bool](r, "rolled_back"), Took: r.duration("duration_ns"),
		Steps: each(r["steps"], func(r record) Step {
			return Step{
				Kind: r.text("kind"), Depth: r.int("depth"), At: r.duration("at_ns"), Level: r.text("level"),
				Text: r.text("text"), Reply: r.text("reply"), Error: r.text("error"), Took: r.duration("duration_ns"),
				RolledBack: field[bool](r, "rolled_back"), Skipped: r.int("skipped"),
			}
		}),
	}, err
}

// call is the only command that acts in the chosen database.
func (c *Client) call(ctx context.Context, command []any, words []string) (any, error) {
	for _, word := range words {
		command = append(command, word)
	}
	reply, err := c.inDatabase(ctx, command)
	if errors.Is(err, Refusal("ERR Function not found")) {
		err = c.explainMissing(ctx, words[0], err)
	}
	return reply, err
}

func (c *Client) inDatabase(ctx context.Context, command []any) (any, error) {
	conn := c.redis.Conn()
	defer conn.Close()
	if c.server.database != "0" {
		if _, err := c.result(conn.Do(ctx, "SELECT", c.server.database)); err != nil {
			return nil, fmt.Errorf("selecting database %s: %s", c.server.database, err.Error())
		}
	}
	return c.result(conn.Do(ctx, command...))
}

func (c *Client) explainMissing(ctx context.Context, function string, err error) error {
	const slips = 2
	advice := "'tenon list' shows its functions, and 'tenon deploy' adds some"
	for _, name := range c.FunctionNames(ctx) {
		switch distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(function)); {
		case distance == 0:
			return err // it is one that this function calls
		case distance <= slips:
			advice = fmt.Sprintf("Did you mean '%s'?", name)
		}
	}
	return fmt.Errorf("%s has no function '%s'\n%s", c.Addr(), function, advice)
}

// Running returns the name of the call in progress, if any, and how long it has run.
func (c *Client) Running(ctx context.Context) (function string, elapsed time.Duration, err error) {
	reply, err := c.do(ctx, "FUNCTION", "STATS")
	running := asRecord(asRecord(reply)["running_script"])
	return running.text("name"), time.Duration(running.int("duration_ms")) * time.Millisecond, err
}

// Kill stops the call in progress.
func (c *Client) Kill(ctx context.Context) error {
	_, err := c.do(ctx, "FUNCTION", "KILL")
	if err != nil && strings.HasPrefix(err.Error(), "NOTBUSY") {
		return fmt.Errorf("no call is running on %s", c.Addr())
	}
	return err
}
