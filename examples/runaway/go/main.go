// The runaway library has functions that never return, to try FUNCTION KILL on.
package main

import "github.com/tenon-server/tenon/sdk/go/tenon"

func init() {
	tenon.Library("runaway")
	tenon.Register("spin", spin)
	tenon.Register("write_then_spin", writeThenSpin)
}

func main() {}

// FCALL spin 1 <key>, and FCALL write_then_spin 1 <key>
type target struct {
	Key tenon.Key
}

func spin(*tenon.Call, target) (any, error) {
	for { //nolint:revive,staticcheck // spinning is the point
	}
}

func writeThenSpin(c *tenon.Call, in target) (any, error) {
	if err := c.Set(in.Key, "unfinished"); err != nil {
		return nil, err
	}
	return spin(c, in)
}
