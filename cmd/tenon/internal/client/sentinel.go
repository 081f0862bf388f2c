package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
)

// findPrimary asks all the Sentinels at once, so that one which is down holds
// nothing up, and returns the first address that comes back.
func findPrimary(ctx context.Context, sentinels []Server, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, sentinelTimeout)
	defer cancel()
	type answer struct {
		addr string
		err  error
	}
	answers := make(chan answer, len(sentinels))
	for _, sentinel := range sentinels {
		go func() {
			addr, err := askSentinel(ctx, sentinel, name)
			answers <- answer{addr, err}
		}()
	}
	var failures []error
	for range sentinels {
		answer := <-answers
		if answer.err == nil {
			return answer.addr, nil
		}
		failures = append(failures, answer.err)
	}
	return "", fmt.Errorf("no Sentinel says where '%s' is\n%w", name, errors.Join(failures...))
}

func askSentinel(ctx context.Context, sentinel Server, name string) (string, error) {
	c, err := Connect(ctx, sentinel)
	if err != nil {
		return "", err
	}
	defer c.Close()
	reply, err := c.do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)
	if err != nil {
		return "", err
	}
	if addr, _ := reply.([]any); len(addr) == 2 {
		return net.JoinHostPort(fmt.Sprint(addr[0]), fmt.Sprint(addr[1])), nil
	}
	reply, _ = c.do(ctx, "SENTINEL", "MASTERS") // only for a hint
	known := each(reply, func(r record) string { return r.text("name") })
	slices.Sort(known)
	return "", fmt.Errorf("%s has no primary of that name. It has: [%s]", sentinel, strings.Join(known, ", "))
}
