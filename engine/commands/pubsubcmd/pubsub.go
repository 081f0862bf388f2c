// Package pubsubcmd is the commands that publish and subscribe.
package pubsubcmd

import (
	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/glob"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/pubsub"
	"github.com/tenon-server/tenon/engine/resp"
)

const (
	inspecting  = engine.PubSub | row.Anytime
	subscribing = inspecting | engine.NoScript | engine.WhileSubscribed
	publishing  = inspecting | row.Fast | engine.MayReplicate
)

// Family is this package's rows of the command table.
var Family = engine.Family{Group: "pubsub", Commands: []engine.Command{
	{Name: "subscribe", Arity: -2, Flags: subscribing, Channels: engine.AllChannels, Run: subscribe(pubsub.Channel), Summary: "Listens to channels."},
	{Name: "psubscribe", Arity: -2, Flags: subscribing, Channels: engine.AllPatterns, Run: subscribe(pubsub.Pattern), Summary: "Listens to the channels that match patterns."},
	{Name: "ssubscribe", Arity: -2, Flags: subscribing, Channels: engine.AllChannels, Run: subscribe(pubsub.Shard), Summary: "Listens to shard channels."},
	{Name: "unsubscribe", Arity: -1, Flags: subscribing, Run: unsubscribe(pubsub.Channel), Summary: "Stops listening to channels."},
	{Name: "punsubscribe", Arity: -1, Flags: subscribing, Run: unsubscribe(pubsub.Pattern), Summary: "Stops listening to patterns."},
	{Name: "sunsubscribe", Arity: -1, Flags: subscribing, Run: unsubscribe(pubsub.Shard), Summary: "Stops listening to shard channels."},
	{Name: "publish", Arity: 3, Flags: publishing, Channels: engine.FirstChannel, Run: publish(pubsub.Channel), Summary: "Sends a message to a channel."},
	{Name: "spublish", Arity: 3, Flags: publishing, Channels: engine.FirstChannel, Run: publish(pubsub.Shard), Summary: "Sends a message to a shard channel."},
	{Name: "pubsub", Arity: -2, Summary: "Describes the subscriptions.", Subcommands: []engine.Command{
		{Name: "channels", Arity: -2, Flags: inspecting, Run: channels(pubsub.Channel), Usage: "[<pattern>]", Summary: "Lists the channels that have subscribers."},
		{Name: "shardchannels", Arity: -2, Flags: inspecting, Run: channels(pubsub.Shard), Usage: "[<pattern>]", Summary: "Lists the shard channels that have subscribers."},
		{Name: "numsub", Arity: -2, Flags: inspecting, Run: numsub(pubsub.Channel), Usage: "[<channel> ...]", Summary: "Counts each channel's subscribers."},
		{Name: "shardnumsub", Arity: -2, Flags: inspecting, Run: numsub(pubsub.Shard), Usage: "[<channel> ...]", Summary: "Counts each shard channel's subscribers."},
		{Name: "numpat", Arity: 2, Flags: inspecting, Run: numpat, Summary: "Counts the patterns that have subscribers."},
	}},
}}

func subscribe(kind pubsub.Kind) engine.Handler {
	return func(c *engine.Call) error {
		for i := 1; i < len(c.Args) && kind == pubsub.Pattern; i++ {
			if _, err := glob.Compile(c.Args[i]); err != nil {
				return err
			}
		}
		for _, name := range c.Args[1:] {
			c.Session.Subscribe(c.Command.Name, kind, string(name))
		}
		return nil
	}
}

func unsubscribe(kind pubsub.Kind) engine.Handler {
	return func(c *engine.Call) error {
		var names []string
		for _, name := range c.Args[1:] {
			names = append(names, string(name))
		}
		c.Session.Unsubscribe(c.Command.Name, kind, names)
		return nil
	}
}

func publish(kind pubsub.Kind) engine.Handler {
	return func(c *engine.Call) error { return c.Int(c.Publish(kind, c.Args[1], c.Args[2])) }
}

func channels(kind pubsub.Kind) engine.Handler {
	return func(c *engine.Call) (err error) {
		if len(c.Args) > 3 {
			return arg.ErrSubcommand(c)
		}
		pattern := glob.Everything
		if len(c.Args) == 3 {
			if pattern, err = glob.Compile(c.Args[2]); err != nil {
				return err
			}
		}
		var names []string
		for name := range c.Engine.PubSub.Names(kind) {
			if pattern.Match([]byte(name)) {
				names = append(names, name)
			}
		}
		resp.Strings(c.Reply, names)
		return nil
	}
}

func numsub(kind pubsub.Kind) engine.Handler {
	return func(c *engine.Call) error {
		c.Reply.Array(2 * (len(c.Args) - 2))
		for _, name := range c.Args[2:] {
			c.Reply.Bulk(name)
			c.Reply.Int(int64(c.Engine.PubSub.Subscribers(kind, name)))
		}
		return nil
	}
}

func numpat(c *engine.Call) error { return c.Int(c.Engine.PubSub.Len(pubsub.Pattern)) }
