package engine

import "strings"

// Stats holds the counters that INFO shows and CONFIG RESETSTAT clears.
type Stats struct {
	Connections        int64
	RefusedConnections int64
	Commands           int64
	OpsPerSecond       int64
	BytesIn            int64
	BytesOut           int64
	ExpiredKeys        int64
	EvictedKeys        int64

	FullSyncs, PartialSyncs, RefusedPartialSyncs int64

	QueryLimitDrops  int64
	OutputLimitDrops int64

	ErrorReplies int64
	// Errors counts the error replies by their code.
	Errors map[string]int64
}

// maxErrorCodes bounds Stats.Errors, because a script can make up codes.
const maxErrorCodes = 128

func (s *Stats) countError(err error) {
	s.ErrorReplies++
	const longestCode = 32
	code, _, ok := strings.Cut(err.Error(), " ")
	if !ok || len(code) > longestCode {
		code = "ERR"
	}
	if s.Errors == nil {
		s.Errors = map[string]int64{}
	}
	if _, known := s.Errors[code]; known {
		s.Errors[code]++
	} else if len(s.Errors) < maxErrorCodes {
		s.Errors[strings.Clone(code)] = 1
	}
}

// ResetStats clears the counters of the engine, its store, its commands and its functions.
func (e *Engine) ResetStats() {
	e.Stats = Stats{}
	e.Store.Hits, e.Store.Misses, e.Scripts.Evicted = 0, 0, 0
	e.memory.peak = 0
	clear(e.Users.Log.Denied[:])
	e.Libraries.ResetStats()
	for command := range e.Commands.All() {
		command.Stats = CommandStats{}
	}
}
