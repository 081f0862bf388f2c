// Package client is the command line's connection to a server.
package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Only connecting is timed: a server answers HELLO even during a long call, and
// other commands can rightly take any time. Each of these includes the one before.
const (
	dialTimeout     = 5 * time.Second
	sentinelTimeout = 7 * time.Second
	greetingTimeout = 15 * time.Second
)

// Client talks to one server. It connects again after a failure, but never
// sends a command twice.
type Client struct {
	server  Server
	addr    atomic.Pointer[string] // go-redis dials on a goroutine of its own
	redis   *redis.Client
	release func() bool
}

func init() { logging.Disable() } // go-redis would print the errors that it also returns

// Connect returns a client of a server that answers. The end of ctx interrupts
// whatever the client is doing.
func Connect(ctx context.Context, server Server) (*Client, error) {
	c := &Client{server: server}
	c.addr.Store(&server.name)
	c.redis = redis.NewClient(&redis.Options{
		Dialer: c.dial, DialTimeout: greetingTimeout, DialerRetries: 1,
		Username: server.login.User, Password: server.login.Password,
		AuthEmptyPassword: true, // or a user with no password would silently be the default user
		Protocol:          3, PoolSize: 1, MaxRetries: -1,
		ReadTimeout: -1, WriteTimeout: -1, ContextTimeoutEnabled: true,
		// Only HELLO may open a connection: any other command would wait for a
		// runaway call, which the user may have come to kill.
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	c.redis.AddHook(strictHello{})
	c.release = context.AfterFunc(ctx, func() { _ = c.redis.Close() })
	if err := c.greet(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Addr returns where the server is. Behind Sentinels, a failover changes that.
func (c *Client) Addr() string { return *c.addr.Load() }

// Close ends the connection.
func (c *Client) Close() {
	c.release()
	_ = c.redis.Close() // nothing is waiting to be sent
}

// dialError is a failure to connect, which is explained already.
type dialError struct{ error }

func (c *Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if len(c.server.sentinels) > 0 {
		addr, err := findPrimary(ctx, c.server.sentinels, c.server.name)
		if err != nil {
			return nil, dialError{err}
		}
		c.addr.Store(&addr)
	}
	conn, err := redis.NewDialer(&redis.Options{TLSConfig: c.server.tls, DialTimeout: dialTimeout})(ctx, c.server.network, c.Addr())
	if err != nil {
		return nil, dialError{c.explainDial(err)}
	}
	return conn, nil
}

// greet checks that the server lets the user in, and is of the kind that was asked for.
func (c *Client) greet(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	reply, err := c.redis.Do(ctx, "HELLO", 3).Result()
	switch hello := asRecord(reply); {
	case err != nil:
		return c.explain(err, c.silenceAdvice())
	case c.server.isSentinel && hello.text("mode") != "sentinel":
		return fmt.Errorf("%s is not a Sentinel\nName a server itself with --host and --port", c.Addr())
	case !c.server.isSentinel && hello.text("mode") == "sentinel":
		return fmt.Errorf("%s is a Sentinel\nName it with --sentinel, and the server that it monitors with --primary", c.Addr())
	case len(c.server.sentinels) > 0 && hello.text("role") != "master":
		return fmt.Errorf("a Sentinel says that '%s' is at %s, which is a replica\nTry again once the failover is over", c.server, c.Addr())
	}
	return nil
}

// strictHello makes a refusal of HELLO final. go-redis would take it for a sign
// of an old server and go on, which loses the reason if the server hangs up.
type strictHello struct{}

func (strictHello) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		if reply, ok := errors.AsType[redis.Error](err); ok && cmd.Name() == "hello" {
			return helloRefusal(reply.Error())
		}
		return err
	}
}

func (strictHello) DialHook(next redis.DialHook) redis.DialHook { return next }

func (strictHello) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

type helloRefusal string

func (r helloRefusal) Error() string { return string(r) }

func (c *Client) do(ctx context.Context, args ...any) (any, error) {
	return c.result(c.redis.Do(ctx, args...))
}

func (c *Client) result(cmd *redis.Cmd) (any, error) {
	reply, err := cmd.Result()
	if err == nil || errors.Is(err, redis.Nil) {
		return reply, nil
	}
	return nil, c.explain(err, checkServer)
}
