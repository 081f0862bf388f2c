// Package client is the command line's connection to a server.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// The environment variables that stand in for flags.
const (
	URLVariable      = "TENON_URL"
	PasswordVariable = "TENON_PASSWORD"
)

// greetingTimeout is how long a server may take to answer HELLO, which it does
// even during a long call. Other commands can rightly take any time.
const greetingTimeout = 10 * time.Second

// Target is the server that a user named. A zero field was not given.
type Target struct {
	URL            string
	Host           string
	Port           uint16
	User, Password string
}

// options resolves the target. An address in a flag replaces the environment's
// URL whole, so that one server's password never goes to another.
func (t Target) options() (*redis.Options, error) {
	options := &redis.Options{Addr: net.JoinHostPort(cmp.Or(t.Host, "127.0.0.1"), strconv.Itoa(int(cmp.Or(t.Port, 6379))))}
	if t.URL == "" && t.Host == "" && t.Port == 0 {
		t.URL = os.Getenv(URLVariable)
	}
	if t.URL != "" {
		var err error
		if options, err = redis.ParseURL(t.URL); err != nil {
			// The parser's error may quote the password.
			return nil, fmt.Errorf("the URL in --url or %s is malformed\nWrite it as redis://[user:password@]host[:port][/database], "+
				"with %%-escapes in the password", URLVariable)
		}
	}
	options.Username = cmp.Or(t.User, options.Username)
	options.Password = cmp.Or(t.Password, options.Password, os.Getenv(PasswordVariable))
	return options, nil
}

// Client talks to one server. It connects again after a failure, but never
// sends a command twice.
type Client struct {
	// Addr is where the server is.
	Addr string

	redis    *redis.Client
	database int
	release  func() bool
}

func init() { logging.Disable() } // go-redis would print the errors that it also returns

// Connect returns a client of a server that answers. The end of ctx interrupts
// whatever the client is doing.
func Connect(ctx context.Context, target Target) (*Client, error) {
	options, err := target.options()
	if err != nil {
		return nil, err
	}
	c := &Client{Addr: options.Addr, database: options.DB}
	// Only HELLO may open a connection: any other command would wait for a
	// runaway call, which the user may have come to kill.
	options.DB, options.DisableIdentity = 0, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.Protocol, options.PoolSize, options.MaxRetries, options.DialerRetries = 3, 1, -1, 1
	options.ReadTimeout, options.WriteTimeout, options.ContextTimeoutEnabled = -1, -1, true
	c.redis = redis.NewClient(options)
	c.release = context.AfterFunc(ctx, func() { _ = c.redis.Close() })

	greeting, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	if _, err := c.do(greeting, "HELLO", 3); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() {
	c.release()
	_ = c.redis.Close() // nothing is waiting to be sent
}

// Refusal is an error reply that is about the request, not the server's state.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func (c *Client) do(ctx context.Context, args ...any) (any, error) {
	return c.result(c.redis.Do(ctx, args...))
}

func (c *Client) result(cmd *redis.Cmd) (any, error) {
	reply, err := cmd.Result()
	if err == nil || errors.Is(err, redis.Nil) {
		return reply, nil
	}
	if _, isReply := errors.AsType[redis.Error](err); isReply {
		return nil, c.explainReply(err.Error())
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return nil, fmt.Errorf("no server answers at %s: %w\nStart one with 'tenon serve', or name another with --host and --port, --url or %s",
			c.Addr, failure.Err, URLVariable)
	}
	return nil, fmt.Errorf("no reply from %s: %w\nCheck that Tenon is running there, and read its log", c.Addr, err)
}

var errNotTenon = errors.New("the server there is not Tenon: start one on a free port with 'tenon serve --port', and name it with --port")

func (c *Client) explainReply(text string) error {
	switch code, _, _ := strings.Cut(text, " "); {
	case strings.HasPrefix(text, "BUSY Redis is busy"):
		return fmt.Errorf("%s is busy with a long call\n'tenon top' shows it. 'tenon kill' stops it and undoes its writes", c.Addr)
	case code == "NOAUTH" || code == "WRONGPASS":
		return fmt.Errorf("%s: %s\nGive the password with %s, --password or the URL", c.Addr, text, PasswordVariable)
	case strings.HasPrefix(text, "ERR unknown subcommand"):
		return fmt.Errorf("%s: %s\n%w", c.Addr, text, errNotTenon)
	}
	return Refusal(text)
}
