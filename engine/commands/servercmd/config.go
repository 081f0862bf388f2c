package servercmd

import (
	"bytes"
	"os"
	"slices"
	"strconv"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/glob"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
)

func configGet(c *engine.Call) (err error) {
	patterns := make([]glob.Pattern, len(c.Args)-2)
	for i, text := range c.Args[2:] {
		if patterns[i], err = glob.Compile(bytes.ToLower(text)); err != nil {
			return err
		}
	}
	var found []string
	for _, setting := range config.Settings() {
		for _, name := range []string{setting.Name, setting.Alias} {
			matches := func(pattern glob.Pattern) bool { return pattern.Match([]byte(name)) }
			if name != "" && slices.ContainsFunc(patterns, matches) {
				found = append(found, name, setting.Get(&c.Engine.Config))
			}
		}
	}
	c.Reply.Map(len(found) / 2)
	for _, text := range found {
		c.Reply.BulkString(text)
	}
	return nil
}

func configSet(c *engine.Call) error {
	pairs := slices.Clone(c.Args[2:])
	for i := 3; i < len(c.Args); i++ {
		if setting := config.Lookup(string(pairs[i-3])); setting != nil && setting.Secret {
			c.Redact(i)
		}
	}
	if len(pairs)%2 != 0 {
		return arg.ErrSyntax
	}
	next := c.Engine.Config.Clone()
	var names []string
	for pair := range slices.Chunk(pairs, 2) {
		name, setting := pair[0], config.Lookup(string(pair[0]))
		fail := func(cause string) error {
			return resp.Errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %s", name, cause)
		}
		switch {
		case setting == nil:
			return resp.Errorf("ERR Unknown option or number of arguments for CONFIG SET - '%s'. Did you mean '%s'?",
				name, config.Nearest(string(name)))
		case setting.Fixed:
			return fail("can't set immutable config")
		case slices.Contains(names, setting.Name):
			return fail("duplicate parameter")
		}
		names = append(names, setting.Name)
		if err := setting.Set(&next, string(pair[1])); err != nil {
			return fail(err.Error())
		}
		if setting.Name == "maxclients" && next.MaxClients > config.MostClients() {
			return fail("the limit on open files allows at most " + strconv.Itoa(config.MostClients()))
		}
	}
	c.Engine.Reconfigure(next)
	return c.Await(0, engine.ReplyOK, func(finish func(error)) { tell(c.Engine.Extensions, names, finish) })
}

// tell lets each extension in turn act on the new settings.
func tell(extensions []engine.Extension, names []string, finish func(error)) {
	if len(extensions) == 0 {
		finish(nil)
		return
	}
	extensions[0].Reconfigured(names, func(err error) {
		if err != nil {
			finish(err)
		} else {
			tell(extensions[1:], names, finish)
		}
	})
}

// configRewrite writes on the engine, because Sentinel sends it inside MULTI, where nothing may wait.
func configRewrite(c *engine.Call) error {
	e := c.Engine
	running := e.Config.Clone()
	if running.File == "" {
		return resp.Error("ERR The server is running without a config file")
	}
	if running.ACLFile == "" {
		running.Users = e.Users.Definitions(running.Users, running.RequirePass)
	} else if file, err := os.ReadFile(running.ACLFile); err != nil || !e.Users.SavedIn(file, running.RequirePass) {
		e.Logger.Warn("the users differ from the ACL file, which CONFIG REWRITE leaves alone: ACL SAVE keeps them", "aclfile", running.ACLFile)
	}
	if err := running.Rewrite(); err != nil {
		e.Logger.Warn("CONFIG REWRITE failed", "cause", err)
		return resp.Errorf("ERR Rewriting config file: %v", err)
	}
	e.Logger.Info("rewrote the config file", "file", running.File)
	return c.OK()
}

func resetStats(c *engine.Call) error {
	c.Engine.ResetStats()
	return c.OK()
}
