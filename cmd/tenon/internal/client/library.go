package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Load loads a library, in place of any with its name, and returns that name
// and those of its functions.
func (c *Client) Load(ctx context.Context, code []byte) (library string, functions []string, err error) {
	reply, err := c.do(ctx, "FUNCTION", "LOAD", "REPLACE", code)
	if err != nil {
		return "", nil, c.explainClash(ctx, err)
	}
	library, _ = reply.(string)
	return library, c.Names(ctx)[library], nil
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
