// Package link lets package tenontest reach the parts of package tenon that a
// function's author has no use for. Package tenon sets these as it starts.
package link

import "io"

var (
	// Library returns the library's name.
	Library func() string
	// Serve answers the server's calls on a connection, until that ends.
	Serve func(conn io.ReadWriter)
	// Value returns the tenon.Value with the given encoding.
	Value func(encoded []byte) any
	// Args spells out a command's arguments, as Call.Do would send them.
	Args func(args []any) ([]string, error)
)
