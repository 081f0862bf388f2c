// Package systemtest has no code but its tests, which take the server as a whole:
// who gets in, the limits, linearizability, panics and a soak.
//
// The defaults are quick. For a release, run
//
//	go test -timeout 1h -v ./cmd/tenon/internal/systemtest -soak 20m -histories 200
package systemtest
