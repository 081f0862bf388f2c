package workload

import "slices"

// Typical names the Lua workloads whose geometric mean stands for scripts in general.
var Typical = []string{"lua/release_lock", "lua/stamped_hset", "lua/fan_out", "lua/json_update", "lua/token_bucket"}

var headlines = []struct{ name, label string }{
	{"string/GET", "GET"},
	{"string/SET", "SET"},
	{"string/INCR", "INCR"},
	{"lua/release_lock", "Release a lock, Lua"},
	{"lua/stamped_hset", "Timestamped HSET, Lua"},
	{"lua/fan_out", "Fan-out, Lua"},
	{"lua/json_update", "JSON update, Lua"},
	{"lua/token_bucket", "Token bucket, Lua"},
	{"go/token_bucket", "Token bucket, Go"},
	{"rust/token_bucket", "Token bucket, Rust"},
	{"lua/edit_distance", "Edit distance, Lua"},
	{"go/edit_distance", "Edit distance, Go"},
	{"rust/edit_distance", "Edit distance, Rust"},
}

// Headlines returns the workloads of the README's chart, in its order.
func Headlines() (chosen []Workload) {
	all := All()
	for _, h := range headlines {
		chosen = append(chosen, all[slices.IndexFunc(all, func(w Workload) bool { return w.Name == h.name })])
	}
	return chosen
}

// Label returns what a chart calls a workload.
func Label(name string) string {
	for _, h := range headlines {
		if h.name == name {
			return h.label
		}
	}
	return name
}
