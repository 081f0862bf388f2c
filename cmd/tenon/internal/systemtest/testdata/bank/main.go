// The library that the tests load. ../bank.lua has the same functions.
package main

import (
	"time"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

func init() {
	tenon.Library("wasm_bank")
	tenon.Register("wasm_do", do)
	tenon.Register("wasm_move", move)
}

func main() {}

// do runs a command.
func do(c *tenon.Call, in struct {
	Name string
	Args []string
}) (tenon.Value, error) {
	return c.Do(in.Name, in.Args)
}

// move takes an amount from one key to another, and returns what they then hold.
// Twist is what happens between its two writes.
func move(c *tenon.Call, in struct {
	From, To tenon.Key
	Amount   int64
	Twist    string
}) ([]int64, error) {
	from, err := c.IncrBy(in.From, -in.Amount)
	if err != nil {
		return nil, err
	}
	switch in.Twist {
	case "linger":
		time.Sleep(4 * time.Millisecond)
	case "spin":
		for {
		}
	case "fail":
		return nil, tenon.Error("FAILED on purpose")
	case "panic":
		panic("FAILED on purpose")
	}
	to, err := c.IncrBy(in.To, in.Amount)
	return []int64{from, to}, err
}
