package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tenon-server/tenon/engine/enginetest"
)

func TestDeployToSeveralServers(t *testing.T) {
	t.Parallel()
	u, second, late := newUser(t), newUser(t), newUser(t)
	u.serve("")
	second.serve("")
	a, b, c := u.server.Addr, late.server.Addr, second.server.Addr
	u.expect("tenon new --lang lua visits", "…")
	u.expect("tenon deploy visits -p "+u.port()+","+second.port(), "Deployed visits…to "+a+" …hello\nDeployed visits…to "+c+" …hello")
	u.expectError("tenon list -h "+a+" -h "+c, "Error: 2 servers are named, and 'tenon list' takes one…")
	u.expect("TENON_URL='redis://"+a+" redis://"+c+"' tenon delete visits", "Deleted visits from "+a+"\nDeleted visits from "+c)

	all := " -h " + a + "," + b + "," + c
	u.expectError("tenon deploy visits"+all, "Failed on "+b+": no server answers…\nError: it failed on 1 of 3 servers: "+b)
	second.expect("tenon call hello 1 visits ada", `"Hello, ada! Visit 1."`)

	watch := u.start("exec tenon deploy --watch visits" + all)
	watch.await("1 of 3 servers…Watching")
	late.serve("")
	u.edit("visits/visits.lua", "Hello, ", "Hi, ")
	watch.await("Deployed visits…to " + b + " …Deployed visits…to " + c)
	for _, each := range []*user{u, second, late} {
		each.expect("tenon call hello 1 guests ada", `"Hi, ada! Visit 1."`)
	}
}

// startSentinel runs a Sentinel that has the password sentinel-secret.
func startSentinel(t *testing.T, primaries map[string]*enginetest.Server) *enginetest.Server {
	port, dir := enginetest.FreePort(t), t.TempDir()
	settings := fmt.Appendf(nil, "bind 127.0.0.1\nport %d\ndir %q\nrequirepass sentinel-secret\n", port, dir)
	for name, primary := range primaries {
		settings = fmt.Appendf(settings, "sentinel monitor %s 127.0.0.1 %d 1\nsentinel auth-pass %[1]s secret\n", name, primary.Port)
	}
	file := filepath.Join(dir, "sentinel.conf")
	if err := os.WriteFile(file, settings, 0o600); err != nil {
		t.Fatal(err)
	}
	return enginetest.StartProcess(t, exec.Command(enginetest.Need(t, "redis-sentinel"), file), port)
}

func TestSentinel(t *testing.T) {
	t.Parallel()
	u, other := newUser(t), newUser(t)
	sentinel := startSentinel(t, map[string]*enginetest.Server{"main": u.server, "other": other.server})
	server := u.serve("--requirepass secret")
	other.serve("--requirepass secret")
	u.env = append(u.env, "TENON_PASSWORD=secret", "TENON_SENTINEL_PASSWORD=sentinel-secret")
	down := enginetest.At(enginetest.FreePort(t)).Addr
	via := " --sentinel " + down + "," + sentinel.Addr + " --primary "

	u.useEveryCommand(via + "main")
	u.expect("tenon deploy visits"+via+"main,other", "Deployed …to "+u.server.Addr+" …\nDeployed …to "+other.server.Addr+" …")
	u.expect("TENON_SENTINEL_PASSWORD= tenon list --sentinel-user default --sentinel-pass sentinel-secret"+via+"main", "LIBRARY…")
	const lost = "Error: no Sentinel says where 'main' is\n…"
	for command, want := range map[string]string{
		"tenon deploy visits" + via + "main,mian":                    "Failed on mian: …no primary of that name. It has: [main, other]…1 of 2 servers: mian",
		"TENON_SENTINEL_PASSWORD= tenon list" + via + "main":         lost + "needs a password (NOAUTH)\nGive the password with TENON_SENTINEL_PASSWORD…",
		"tenon list --sentinel-pass secret" + via + "main":           lost + "WRONGPASS…--sentinel-pass…",
		"tenon list -a sentinel-secret" + via + "main":               "Error: " + u.server.Addr + ": WRONGPASS…TENON_PASSWORD…",
		"tenon list --primary main --sentinel " + down:               lost + "\nCheck the addresses in --sentinel",
		"tenon deploy visits -a sentinel-secret -h " + sentinel.Addr: "Error: … is a Sentinel\nName it with --sentinel…",

		"tenon list --primary main --sentinel-pass secret --sentinel " + u.server.Addr: lost + "is not a Sentinel\n…",
	} {
		u.expectError(command, want)
	}

	// Commands that keep running follow the name to another server.
	logs, watch := u.start("exec tenon logs"+via+"main"), u.start("exec tenon deploy --watch visits"+via+"main")
	logs.await("Following " + u.server.Addr)
	watch.await("Watching")
	server.signal(os.Kill)
	server.wait()
	u.expectError("tenon list"+via+"main", "Error: no server answers at "+u.server.Addr+"…\nA Sentinel says that 'main' is there…")
	conn := sentinel.Dial(t)
	conn.Expect("+OK", "AUTH", "sentinel-secret")
	conn.Expect("+OK", "SENTINEL", "REMOVE", "main")
	conn.Expect("+OK", "SENTINEL", "MONITOR", "main", "127.0.0.1", other.port(), "1")
	u.edit("visits/visits.lua", "Hello, ", "Hi, ")
	watch.await("Deployed …to " + other.server.Addr)
	u.expect("tenon call hello 1 visits grace"+via+"main", `"Hi, grace! Visit 1."`)
	logs.await("grace is visitor 1")
}

func TestAReplicaIsNotDeployedTo(t *testing.T) {
	t.Parallel()
	u, primary := newUser(t), newUser(t)
	primary.serve("")
	u.serve("--replicaof '127.0.0.1 " + primary.port() + "'")
	replica := u.server
	conn := replica.Dial(t)
	enginetest.Eventually(t, "a full sync", func() bool { return conn.Info("master_link_status") == "up" })
	u.expect("tenon new --lang lua visits", "…")
	u.expectError("tenon deploy visits", "Error: "+replica.Addr+": READONLY …\nThat is a replica…--sentinel…")

	sentinel := startSentinel(t, map[string]*enginetest.Server{"main": replica})
	u.expectError("tenon deploy visits --primary main --sentinel-pass sentinel-secret --sentinel "+sentinel.Addr,
		"Error: a Sentinel says that 'main' is at "+replica.Addr+", which is a replica\n…")
}
