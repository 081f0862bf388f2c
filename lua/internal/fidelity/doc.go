// Package fidelity holds only tests. They compare the runtime's answers with
// Redis's: on recorded cases, and on generated scripts that a real server runs too.
//
// For a long run of the generators, with a new seed:
//
//	go test ./lua/internal/fidelity -run Generated -timeout 0 -scripts 100000 -seed 7
package fidelity
