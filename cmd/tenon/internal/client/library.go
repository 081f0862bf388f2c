package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Load loads a library, in place of any with its name, and returns that name
// and those of its functions.
func (c *Client) Load(ctx context.Context, code []byte) (library string, functions []string, err error) {
	reply, err := c.do(ctx, "FUNCTION", "LOAD", "REPLACE", code)
	if err != nil {
		return "", nil, c.explainRefusal(ctx, err)
	}
	library, _ = reply.(string)
	return library, c.Names(ctx)[library], nil
}

// explainRefusal keeps a library from being blamed when the server is Redis, which
// often has the default port.
func (c *Client) explainRefusal(ctx context.Context, err error) error {
	refusal, ok := errors.AsType[Refusal](err)
	if !ok {
		return err
	}
	if _, probe := c.Libraries(ctx); errors.Is(probe, errNotTenon) {
		return fmt.Errorf("%s: %s\n%w", c.Addr(), string(refusal), errNotTenon)
	}
	return c.explainClash(ctx, err)
}

// explainClash names the library that has the function which err says is taken.
func (c *Client) explainClash(ctx context.Context, err error) error {
	var function string
	if _, other := fmt.Sscanf(err.Error(), "ERR Function %s already exists", &function); other != nil {
		return err
	}
	for library, functions := range c.Names(ctx) {
		if slices.ContainsFunc(functions, func(name string) bool { return strings.EqualFold(name, function) }) {
			return fmt.Errorf("the function name '%s' is taken by the library '%s'\nRename the function, or remove that library with 'tenon delete %[2]s'",
				function, library)
		}
	}
	return err
}

// Names returns the names of each library's functions. They are for hints, so a
// server that will not tell has none.
func (c *Client) Names(ctx context.Context) map[string][]string {
	libraries, _ := c.redis.FunctionList(ctx, redis.FunctionListQuery{}).Result()
	names := map[string][]string{}
	for _, library := range libraries {
		for _, function := range library.Functions {
			names[library.Name] = append(names[library.Name], function.Name)
		}
	}
	return names
}

// LibraryNames returns the names of the libraries, in order, as Names would.
func (c *Client) LibraryNames(ctx context.Context) []string {
	return slices.Sorted(maps.Keys(c.Names(ctx)))
}

// FunctionNames returns the names of all functions, in order, as Names would.
func (c *Client) FunctionNames(ctx context.Context) (all []string) {
	for _, functions := range c.Names(ctx) {
		all = append(all, functions...)
	}
	slices.Sort(all)
	return all
}

// Delete removes a library.
func (c *Client) Delete(ctx context.Context, library string) error {
	_, err := c.do(ctx, "FUNCTION", "DELETE", library)
	if errors.Is(err, Refusal("ERR Library not found")) {
		return c.NoLibrary(library)
	}
	return err
}

// NoLibrary returns the error for a library that the server does not have.
func (c *Client) NoLibrary(name string) error {
	return fmt.Errorf("%s has no library '%s'\n'tenon list' shows those that it has", c.Addr(), name)
}

// Library describes a loaded library.
type Library struct {
	Name      string        `json:"name"`
	Engine    string        `json:"engine"`
	Language  string        `json:"language"`
	Size      int64         `json:"size"`
	SHA256    string        `json:"sha256"`
	LoadedAt  time.Time     `json:"loaded_at"`
	LoadTime  time.Duration `json:"load_duration_ns"`
	Functions []Function    `json:"functions"`
}

// Function describes a function of a Library.
type Function struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Flags       []string `json:"flags"`
}

// Libraries returns the libraries, in order of name.
func (c *Client) Libraries(ctx context.Context) ([]Library, error) {
	reply, err := c.do(ctx, "FUNCTION", "INFO")
	return each(reply, func(r record) Library {
		return Library{
			Name: r.text("name"), Engine: r.text("engine"), Language: r.text("language"),
			Size: r.int("size"), SHA256: r.text("sha256"),
			LoadedAt: time.UnixMilli(r.int("loaded_at_ms")), LoadTime: r.duration("load_duration_ns"),
			Functions: each(r["functions"], readFunction),
		}
	}), err
}

func readFunction(r record) Function {
	function := Function{Name: r.text("name"), Description: r.text("description"), Flags: []string{}}
	for _, flag := range field[[]any](r, "flags") {
		function.Flags = append(function.Flags, fmt.Sprint(flag))
	}
	return function
}
