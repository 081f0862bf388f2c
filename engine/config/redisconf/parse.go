package redisconf

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tenon-server/tenon/engine/resp"
)

// directive is one line of a file.
type directive struct {
	place string // the file and line
	name  string // in lower case
	args  []string
}

func (d directive) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", d.place, d.name, fmt.Errorf(format, args...))
}

// need refuses a line that does not have n arguments.
func (d directive) need(n int) error {
	if len(d.args) != n {
		return d.errorf("it takes %d value(s), not %d: quote one that has spaces, and give a comment a line of its own", n, len(d.args))
	}
	return nil
}

var (
	lineEnd   = regexp.MustCompile(`\r*\n|\r+`)
	validName = regexp.MustCompile(`^[a-z][a-z0-9._-]{0,99}$`)
)

// parse splits a file into directives. Its errors quote nothing, as any word may be a password.
func parse(path string, text []byte) ([]directive, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New(path + ": the file has zero bytes: if it is UTF-16, save it as UTF-8")
	}
	var directives []directive
	for i, line := range lineEnd.Split(string(text), -1) {
		line = strings.TrimPrefix(line, "\uFEFF") // on any line, for files that were joined
		if strings.HasPrefix(strings.TrimSpace(line), "#") || strings.TrimSpace(line) == "" {
			continue
		}
		d := directive{place: fmt.Sprintf("%s:%d", path, i+1)}
		words, closed := resp.SplitLine(nil, []byte(line))
		if !closed {
			return nil, errors.New(d.place + ": a quote is left open, or has no space after it")
		}
		for _, word := range words[1:] {
			d.args = append(d.args, string(word))
		}
		switch d.name = strings.ToLower(string(words[0])); {
		case len(d.args) > 1 && d.args[0] == "=":
			return nil, errors.New(d.place + ": redis.conf has no = after a name: is this file TOML already?")
		case !validName.MatchString(strings.ReplaceAll(d.name, "_", "-")):
			return nil, errors.New(d.place + ": a line must be a setting's name, a plain space and a value")
		}
		directives = append(directives, d)
	}
	return directives, nil
}
