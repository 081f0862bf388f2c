package config

import "math"

// inertSettings lists the settings that tune Redis's internals: its encodings,
// its allocator and its background freeing. Tenon accepts them, so that tools and
// config files work, and they have no effect. A setting that promises any
// behaviour does not belong here.
func inertSettings() []*Setting {
	list := []*Setting{
		{Name: "hash-max-listpack-entries", Alias: "hash-max-ziplist-entries", Default: "512"},
		{Name: "hash-max-listpack-value", Alias: "hash-max-ziplist-value", Default: "64"},
		{Name: "list-max-listpack-size", Alias: "list-max-ziplist-size", Default: "-2"},
		{Name: "list-compress-depth", Default: "0"},
		{Name: "set-max-intset-entries", Default: "512"},
		{Name: "set-max-listpack-entries", Default: "128"},
		{Name: "set-max-listpack-value", Default: "64"},
		{Name: "zset-max-listpack-entries", Alias: "zset-max-ziplist-entries", Default: "128"},
		{Name: "zset-max-listpack-value", Alias: "zset-max-ziplist-value", Default: "64"},
		{Name: "stream-node-max-bytes", Default: "4096"},

		{Name: "activedefrag", Default: "no"},
		{Name: "active-defrag-cycle-min", Default: "1"},
		{Name: "active-defrag-cycle-max", Default: "25"},
		{Name: "active-defrag-ignore-bytes", Default: "104857600"},
		{Name: "active-defrag-max-scan-fields", Default: "1000"},
		{Name: "active-defrag-threshold-lower", Default: "10"},
		{Name: "active-defrag-threshold-upper", Default: "100"},
		{Name: "jemalloc-bg-thread", Default: "yes"},

		{Name: "rdbcompression", Default: "no"},
		{Name: "sanitize-dump-payload", Default: "yes"},
		{Name: "aof-use-rdb-preamble", Default: "yes"},
		{Name: "aof-rewrite-incremental-fsync", Default: "yes"},
		{Name: "rdb-save-incremental-fsync", Default: "yes"},

		{Name: "repl-diskless-sync", Default: "yes"},
		{Name: "repl-diskless-sync-delay", Default: "0"},
		{Name: "repl-diskless-sync-max-replicas", Default: "0"},
		{Name: "repl-diskless-load", Default: "swapdb"},
		{Name: "repl-disable-tcp-nodelay", Default: "no"},
		{Name: "rdb-del-sync-files", Default: "no"},

		{Name: "activerehashing", Default: "yes"},
		{Name: "active-expire-effort", Default: "1"},
		{Name: "maxmemory-eviction-tenacity", Default: "10"},
		{Name: "hz", Default: "10"},
		{Name: "dynamic-hz", Default: "yes"},

		{Name: "lazyfree-lazy-eviction", Default: "yes"},
		{Name: "lazyfree-lazy-expire", Default: "yes"},
		{Name: "lazyfree-lazy-server-del", Default: "yes"},
		{Name: "lazyfree-lazy-user-del", Default: "yes"},
		{Name: "lazyfree-lazy-user-flush", Default: "yes"},
		{Name: "replica-lazy-flush", Alias: "slave-lazy-flush", Default: "yes"},
	}
	for _, setting := range list {
		setting.field = func(c *Config) value { return inert{c.inert, setting} }
	}
	return list
}

// inert remembers a value for CONFIG GET, after checking that it is of the same
// sort as the default.
type inert struct {
	values  map[string]string
	setting *Setting
}

func (v inert) String() string { return v.values[v.setting.Name] }

func (v inert) Set(text string) error {
	var parsed value
	switch v.setting.Default[0] {
	case 'y', 'n':
		parsed = yesNo(new(bool))
	case '-':
		parsed = integer{new(int), math.MinInt32, math.MaxInt32}
	case 's':
		parsed = plain{new(string)}
	default:
		parsed = size{new(int), 0, math.MaxInt}
	}
	if err := parsed.Set(text); err != nil {
		return err
	}
	v.values[v.setting.Name] = parsed.String()
	return nil
}
