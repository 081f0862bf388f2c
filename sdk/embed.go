// Package sdk carries the source of the SDKs. They are not published, so tenon new
// copies one into each project.
package sdk

import "embed"

// Source holds the folders go and rust. The patterns are explicit because a plain
// folder would take in whatever Cargo has built there.
//
//go:embed go/*/*.go go/internal/*/*.go rust/Cargo.toml rust/src
var Source embed.FS
