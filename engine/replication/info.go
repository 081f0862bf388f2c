package replication

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Info implements engine.Extension. Sentinel reads these fields.
func (m *Manager) Info(section string, add func(name string, value any)) {
	switch stats := &m.engine.Stats; section {
	case "Memory":
		add("mem_replication_backlog", m.history.backlog.len())
	case "Stats":
		add("sync_full", stats.FullSyncs)
		add("sync_partial_ok", stats.PartialSyncs)
		add("sync_partial_err", stats.RefusedPartialSyncs)
	case "Replication":
		if m.link == nil {
			add("role", "master")
		} else {
			add("role", "slave")
			m.link.describe(add)
		}
		m.describeReplicas(add)
		m.describeHistory(add)
	}
}

func (l *link) describe(add func(string, any)) {
	m := l.manager
	status, silence, offset, priority := "down", -1, m.offset(), m.settings().Priority
	switch l.state {
	case connected:
		status, silence = "up", int(l.following.session.Status().Silent/time.Second)
	case syncing:
		offset = 0 // Sentinel prefers the highest, and this one may be in a history that was abandoned
	case halted:
		priority = 0 // Sentinel must not promote it
	}
	add("master_host", l.primary.Host)
	add("master_port", l.primary.Port)
	add("master_link_status", status)
	add("master_last_io_seconds_ago", silence)
	add("master_sync_in_progress", l.state == syncing)
	add("slave_read_repl_offset", m.history.backlog.end)
	add("slave_repl_offset", offset)
	if l.state != connected {
		add("master_link_down_since_seconds", int(time.Since(l.downSince)/time.Second))
	}
	if l.err != nil {
		add("master_link_error", strings.Join(strings.Fields(l.err.Error()), " "))
	}
	add("slave_priority", priority)
	add("slave_read_only", true)
	add("replica_announced", m.settings().Announced)
}

func (m *Manager) describeReplicas(add func(string, any)) {
	var lines []string
	for _, r := range m.replicas {
		if !r.snapshotOnly { // Sentinel would take a backup for a replica
			state := [...]string{waiting: "wait_bgsave", receiving: "send_bulk", loading: "send_bulk", online: "online"}[r.state]
			lines = append(lines, fmt.Sprintf("ip=%s,port=%d,state=%s,offset=%d,lag=%d", r.host, r.port, state, max(r.acked, 0), r.lag()/time.Second))
		}
	}
	add("connected_slaves", len(lines))
	if c := m.settings(); c.MinReplicas > 0 && c.MaxLag > 0 {
		add("min_slaves_good_slaves", m.goodReplicas())
	}
	for i, line := range lines {
		add(fmt.Sprint("slave", i), line)
	}
}

func (m *Manager) describeHistory(add func(string, any)) {
	h := &m.history
	second, first := int64(-1), int64(0)
	if h.formerID != "" {
		second = h.formerEnd + 1
	}
	if h.kept {
		first = h.backlog.start + 1
	}
	add("master_failover_state", "no-failover")
	add("master_replid", h.id)
	add("master_replid2", cmp.Or(h.formerID, strings.Repeat("0", idLength)))
	add("master_repl_offset", m.offset())
	add("second_repl_offset", second)
	add("repl_backlog_active", h.kept)
	add("repl_backlog_size", m.settings().BacklogSize)
	add("repl_backlog_first_byte_offset", first)
	add("repl_backlog_histlen", m.offset()-h.backlog.start)
}
