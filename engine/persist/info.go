package persist

import (
	"cmp"
	"fmt"
	"time"
)

// Info implements engine.Extension.
func (m *Manager) Info(section string, add func(name string, value any)) {
	if section != "Persistence" {
		return
	}
	add("loading", !m.loaded)
	add("async_loading", 0)
	if p := &m.loading; !m.loaded {
		percent := p.percent()
		add("loading_start_time", p.began.Unix())
		add("loading_total_bytes", p.total.Load())
		add("loading_loaded_bytes", p.done.Load())
		add("loading_loaded_perc", fmt.Sprintf("%.2f", percent))
		add("loading_eta_seconds", int(time.Since(p.began).Seconds()*(100-percent)/max(percent, 1)))
	}

	add("rdb_changes_since_last_save", m.engine.Changes()-m.savedChanges)
	add("rdb_bgsave_in_progress", m.running == &m.dump || m.dump.wanted)
	add("rdb_last_save_time", m.dump.succeededAt.Unix())
	add("rdb_last_bgsave_status", status(m.dump.err))
	m.addTimes(add, &m.dump, "rdb_%s_bgsave_time_sec")
	add("rdb_saves", m.dump.runs)

	add("aof_enabled", m.logWanted)
	add("aof_rewrite_in_progress", m.running == &m.compaction)
	add("aof_rewrite_scheduled", m.compaction.wanted)
	m.addTimes(add, &m.compaction, "aof_%s_rewrite_time_sec")
	add("aof_last_bgrewrite_status", status(m.compaction.err))
	add("aof_rewrites", m.compaction.runs)
	add("aof_last_write_status", status(cmp.Or(m.log.writeErr, m.log.lostErr)))
	if j := m.log.current; j != nil {
		add("aof_current_size", m.baseSize+m.journalSize)
		add("aof_base_size", m.baseSize)
		add("aof_buffer_length", len(j.pending))
	}
}

// addTimes adds how long the job's last and current runs have taken, or -1.
func (m *Manager) addTimes(add func(string, any), j *job, format string) {
	last, current := -1, -1
	if !j.endedAt.IsZero() {
		last = int(j.took.Seconds())
	}
	if m.running == j {
		current = int(time.Since(j.beganAt).Seconds())
	}
	add(fmt.Sprintf(format, "last"), last)
	add(fmt.Sprintf(format, "current"), current)
}

func status(err error) string {
	if err != nil {
		return "err"
	}
	return "ok"
}
