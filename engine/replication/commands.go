package replication

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-server/tenon/engine"
	"github.com/tenon-server/tenon/engine/acl"
	"github.com/tenon-server/tenon/engine/config"
	"github.com/tenon-server/tenon/engine/internal/arg"
	"github.com/tenon-server/tenon/engine/internal/row"
	"github.com/tenon-server/tenon/engine/resp"
)

const (
	errNoLink  resp.Error = "NOMASTERLINK Can't SYNC while not connected with my master"
	errDemoted resp.Error = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"
)

// Family returns the manager's rows of the command table.
func (m *Manager) Family() engine.Family {
	const admin = engine.Admin | engine.NoScript
	return engine.Family{Group: "server", Commands: []engine.Command{
		{Name: "replicaof", Arity: 3, Flags: admin | engine.Stale, Run: m.replicaof, Summary: "Follows a primary, or with NO ONE becomes one."},
		{Name: "slaveof", Arity: 3, Flags: admin | engine.Stale, Run: m.replicaof, Summary: "Is the older name of REPLICAOF."},
		{Name: "role", Arity: 1, Flags: engine.NoScript | row.Anytime | engine.Fast, Categories: acl.Admin | acl.Dangerous, Run: m.role, Summary: "Tells whether the server is a primary or a replica, and of whom."},
		{Name: "wait", Arity: 3, Categories: acl.Connection, Run: m.wait, Summary: "Waits until replicas have the client's writes."},
		{Name: "waitaof", Arity: 4, Categories: acl.Connection, Run: m.waitaof, Summary: "Waits until the client's writes are forced to disk, here and on replicas."},
		{Name: "replconf", Arity: -1, Flags: admin | row.Anytime, Run: m.replconf, Summary: "Is how a replica describes itself, and acknowledges writes."},
		{Name: "psync", Arity: -3, Flags: admin | engine.NoMulti, Run: m.psync, Summary: "Is how a replica asks for the writes from an offset on."},
		{Name: "sync", Arity: 1, Flags: admin | engine.NoMulti, Run: m.sync, Summary: "Asks for a snapshot, and every write after it."},
	}}
}

// replicaof changes the setting at once, for a CONFIG REWRITE in the same transaction. The
// role follows after the commit, so that the transaction's writes are all of one role.
func (m *Manager) replicaof(c *engine.Call) error {
	next := c.Engine.Config.Clone()
	primary := &next.Replication.Primary
	if engine.Is(c.Args[1], "no") && engine.Is(c.Args[2], "one") {
		*primary = config.Address{}
	} else if port, ok := resp.ParseInt(c.Args[2]); !ok || port < 0 || port > math.MaxUint16 {
		return resp.Error("ERR Invalid master port")
	} else if *primary = (config.Address{Host: string(c.Args[1]), Port: int(port)}); primary.Host == "" || !config.ValidHost(primary.Host) {
		return resp.Error("ERR Invalid master host")
	}
	if l := m.link; l != nil && l.primary == *primary && l.state != halted && m.settings().Primary == *primary {
		c.Reply.Status("OK Already connected to specified master")
		return nil
	}
	c.Engine.Reconfigure(next)
	c.Engine.Between(m.takeRole)
	return c.OK()
}

func (m *Manager) role(c *engine.Call) error {
	w := c.Reply
	if l := m.link; l != nil {
		offset := int64(-1)
		if l.state == connected {
			offset = m.offset()
		}
		w.Array(5)
		w.BulkString("slave")
		w.BulkString(l.primary.Host)
		w.Int(int64(l.primary.Port))
		w.BulkString([...]string{disconnected: "connect", connecting: "connecting", syncing: "sync", connected: "connected", halted: "none"}[l.state])
		w.Int(offset)
		return nil
	}
	replicas := slices.DeleteFunc(slices.Clone(m.replicas), func(r *replica) bool { return r.state != online })
	w.Array(3)
	w.BulkString("master")
	w.Int(m.offset())
	w.Array(len(replicas))
	for _, r := range replicas {
		resp.Strings(w, []string{r.host, strconv.Itoa(r.port), strconv.FormatInt(max(r.acked, 0), 10)})
	}
	return nil
}

func (m *Manager) replconf(c *engine.Call) error {
	options := c.Args[1:]
	switch {
	case len(options)%2 != 0:
		return arg.ErrSyntax
	case c.Replayed():
		if l := m.link; l != nil && l.following != nil && len(options) > 0 && engine.Is(options[0], "getack") {
			l.following.connection.wantAck()
		}
		return nil
	case len(options) > 0 && (engine.Is(options[0], "ack") || engine.Is(options[0], "getack")):
		return resp.Error("ERR Only a replica sends REPLCONF ACK, and only its primary REPLCONF GETACK")
	}
	for pair := range slices.Chunk(options, 2) {
		if err := m.replicaOf(c.Session).describe(strings.ToLower(string(pair[0])), string(pair[1])); err != nil {
			return err
		}
	}
	return c.OK()
}

func (r *replica) describe(option, value string) error {
	switch option {
	case "listening-port":
		port, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return arg.ErrNotInteger
		}
		r.port = int(port)
	case "ip-address":
		if !config.ValidHost(value) {
			return resp.Error("ERR REPLCONF ip-address is not a host's name or address")
		}
		r.host = value
	case "capa":
		r.readsMarked = r.readsMarked || strings.EqualFold(value, "eof")
		r.takesNewID = r.takesNewID || strings.EqualFold(value, "psync2")
	case "rdb-only":
		if value != "0" && value != "1" {
			return resp.Error("ERR value is out of range, value must between 0 and 1")
		}
		r.snapshotOnly = value == "1"
	case "rdb-filter-only":
		if value != "" && !strings.EqualFold(value, "functions") {
			return resp.Errorf("ERR Unsupported rdb-filter-only option: %.100s", value)
		}
		r.librariesOnly = value != ""
		r.snapshotOnly = r.snapshotOnly || r.librariesOnly
	case "version": // Valkey's; every version reads our snapshots
	default:
		return resp.Errorf("ERR Unrecognized REPLCONF option: %.100s", option)
	}
	return nil
}

func (m *Manager) psync(c *engine.Call) error {
	next, ok := resp.ParseInt(c.Args[2])
	if !ok {
		return arg.ErrNotInteger
	}
	if m.link != nil && m.link.state != connected {
		return errNoLink
	}
	r, id := m.replicaOf(c.Session), string(c.Args[1])
	if m.history.reaches(id, next-1) && next-1 <= m.offset() && !r.snapshotOnly {
		c.Engine.Stats.PartialSyncs++
		r.resume(next - 1)
		return nil
	}
	if id != "?" {
		c.Engine.Stats.RefusedPartialSyncs++
	}
	m.fullSync(r)
	return nil
}

func (m *Manager) sync(c *engine.Call) error {
	if m.link != nil && m.link.state != connected {
		return errNoLink
	}
	r := m.replicaOf(c.Session)
	r.mute = true
	m.fullSync(r)
	return nil
}
