package scriptcmd

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/commands/internal/collection"
	"github.com/tenon-server/tenon/engine/glob"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

func parseLoad(args [][]byte) (code []byte, replace bool, err error) {
	for _, option := range args[2 : len(args)-1] {
		if !engine.Is(option, "replace") {
			return nil, false, resp.Errorf("ERR Unknown option given: %s", option)
		}
		replace = true
	}
	return args[len(args)-1], replace, nil
}

// compile loads the library off the engine, so that other clients are served meanwhile.
func compile(c *engine.Call) engine.Work {
	code, _, err := parseLoad(c.Args)
	if err != nil {
		return nil
	}
	code, loader, limits := bytes.Clone(code), c.Engine.Loader, loadLimits(c)
	return func(ctx context.Context) (engine.Result, error) {
		library, err := loader.Load(ctx, code, limits)
		if err != nil {
			return nil, err
		}
		return library, nil
	}
}

func loadLimits(c *engine.Call) functions.Limits {
	if c.Replayed() {
		return functions.ReloadLimits
	}
	config := &c.Engine.Config
	return functions.Limits{Time: config.FunctionLoadTimeLimit, Memory: config.ScriptMemoryLimit, Size: config.FunctionSizeLimit}
}

// checkMemory lets in whatever comes from the log, as it was let in once.
func checkMemory(c *engine.Call, batch functions.Batch, policy functions.Policy) error {
	if c.Replayed() {
		return nil
	}
	return c.Engine.Libraries.CheckMemory(batch, policy)
}

func functionLoad(c *engine.Call) error {
	_, replace, err := parseLoad(c.Args)
	if err != nil {
		return err
	}
	result, err := c.Prepared()
	if err != nil {
		return err
	}
	library := result.(*functions.Library)
	if err = checkMemory(c, functions.Batch{library}, functions.Replace); err == nil {
		err = c.Engine.Libraries.Install(library, replace)
	}
	if err != nil {
		library.Close()
		return err
	}
	c.Propagate()
	c.Reply.BulkString(library.Name)
	return nil
}

func functionDelete(c *engine.Call) error {
	if !c.Engine.Libraries.Delete(string(c.Args[2])) {
		return resp.Error("ERR Library not found")
	}
	c.Propagate()
	return c.OK()
}

func functionFlush(c *engine.Call) error {
	if len(c.Args) > 3 {
		return arg.ErrSubcommand(c)
	}
	if !arg.FlushMode(c.Args[2:]) {
		return resp.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	c.Engine.Libraries.Flush()
	c.Propagate()
	return c.OK()
}

func functionList(c *engine.Call) error {
	var pattern []byte
	withCode := false
	for i := 2; i < len(c.Args); i++ {
		switch option := c.Args[i]; {
		case engine.Is(option, "withcode") && !withCode:
			withCode = true
		case engine.Is(option, "libraryname") && pattern == nil:
			if i++; i == len(c.Args) {
				return resp.Error("ERR library name argument was not given")
			}
			pattern = bytes.ToLower(c.Args[i])
		default:
			return resp.Errorf("ERR Unknown argument %s", option)
		}
	}
	wanted, err := glob.Compile(pattern)
	if err != nil {
		return err
	}
	libraries := slices.DeleteFunc(c.Engine.Libraries.All(), func(library *functions.Library) bool {
		return pattern != nil && !wanted.Match([]byte(strings.ToLower(library.Name)))
	})
	c.Reply.Array(len(libraries))
	for _, library := range libraries {
		describeLibrary(c.Reply, library, withCode)
	}
	return nil
}

// describeLibrary writes Redis's fields and no others: go-redis rejects any more.
func describeLibrary(w resp.Writer, library *functions.Library, withCode bool) {
	if withCode {
		w.Map(4)
	} else {
		w.Map(3)
	}
	resp.Field(w, "library_name").BulkString(library.Name)
	resp.Field(w, "engine").BulkString(library.Engine)
	describeFunctions(resp.Field(w, "functions"), library)
	if withCode {
		resp.Field(w, "library_code").Bulk(library.Code)
	}
}

func describeFunctions(w resp.Writer, library *functions.Library) {
	w.Array(len(library.Functions))
	for _, function := range library.Functions {
		w.Map(3)
		resp.Field(w, "name").BulkString(function.Name)
		if resp.Field(w, "description"); function.Description == "" {
			w.Null()
		} else {
			w.BulkString(function.Description)
		}
		resp.StatusSet(resp.Field(w, "flags"), function.Flags.Names())
	}
}

func functionStats(c *engine.Call) error {
	w := c.Reply
	w.Map(2)
	resp.Field(w, "running_script")
	if running, ok := c.Engine.Runner.Running(); ok {
		w.Map(3)
		resp.Field(w, "name").BulkString(running.Function.Name)
		resp.Field(w, "command")
		_ = collection.Reply(c, running.Command)
		resp.Field(w, "duration_ms").Int(running.Elapsed.Milliseconds())
	} else {
		w.Null()
	}

	// Lua is always listed, as in Redis; another engine once it has a library.
	type counts struct{ libraries, functions int64 }
	engines := map[string]counts{"LUA": {}}
	for _, library := range c.Engine.Libraries.All() {
		n := engines[library.Engine]
		engines[library.Engine] = counts{n.libraries + 1, n.functions + int64(len(library.Functions))}
	}
	resp.Field(w, "engines").Map(len(engines))
	for _, name := range slices.Sorted(maps.Keys(engines)) {
		resp.Field(w, name).Map(2)
		resp.Field(w, "libraries_count").Int(engines[name].libraries)
		resp.Field(w, "functions_count").Int(engines[name].functions)
	}
	return nil
}
