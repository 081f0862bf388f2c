package server

import (
	"context"
	"fmt"
	"strconv"
)

// Follow makes s a replica, and returns once it holds the primary's data.
func (s *Server) Follow(ctx context.Context, primary *Server) error {
	if err := s.Client.Do(ctx, "REPLICAOF", loopback, primary.Port).Err(); err != nil {
		return err
	}
	return s.Await(ctx, func() bool { return s.Info(ctx, "Replication", "master_link_status") == "up" })
}

// CatchUp returns once s has applied all that its primary has written. It fails if
// s ever fell so far behind that it needed another full sync.
func (s *Server) CatchUp(ctx context.Context, primary *Server) error {
	written, err := strconv.Atoi(primary.Info(ctx, "Replication", "master_repl_offset"))
	if err == nil {
		err = s.Await(ctx, func() bool {
			applied, _ := strconv.Atoi(s.Info(ctx, "Replication", "slave_repl_offset"))
			return applied >= written
		})
	}
	if err != nil {
		return fmt.Errorf("waiting for the replica: %w", err)
	}
	if syncs := primary.Info(ctx, "Stats", "sync_full"); syncs != "1" {
		return fmt.Errorf("the replica needed %q full syncs", syncs)
	}
	return nil
}
