package abi

import (
	"errors"
	"fmt"

	"github.com/tenon-server/tenon/engine/resp"
	"github.com/tenon-server/tenon/functions"
)

const maxManifest = 4 << 20

// ParseManifest reads what a guest says of its library. The functions have no
// bodies yet. A guest that cannot describe itself sends an error, which is
// returned as it is.
func ParseManifest(message []byte) (functions.Manifest, error) {
	var manifest functions.Manifest
	if len(message) > maxManifest {
		return manifest, resp.Errorf("ERR The module's description of itself is longer than %d bytes", maxManifest)
	}
	var first item
	if _, err := first.read(message); err == nil && first.tag == tagError {
		return manifest, errorReply(first.text)
	}
	p := manifestParser{rest: message}
	p.fields(func(key string) {
		switch key {
		case "library":
			manifest.Library = p.text()
		case "functions":
			p.each(tagArray, func() { manifest.Functions = append(manifest.Functions, p.function()) })
		default:
			p.skip()
		}
	})
	if p.err == nil && len(p.rest) > 0 {
		p.err = errors.New("bytes follow its end")
	}
	if p.err != nil {
		return manifest, resp.Errorf("ERR The module's description of itself is invalid: %v (see docs/abi.md)", p.err)
	}
	return manifest, nil
}

// manifestParser keeps its first error, and then reads nothing more.
type manifestParser struct {
	rest []byte
	err  error
}

func (p *manifestParser) function() (declaration functions.Declaration) {
	p.fields(func(key string) {
		switch key {
		case "name":
			declaration.Name = p.text()
		case "description":
			declaration.Description = p.text()
		case "flags":
			p.each(tagArray, func() { declaration.Flags |= p.flag() })
		default:
			p.skip()
		}
	})
	return declaration
}

func (p *manifestParser) flag() functions.Flags {
	name := p.text()
	flag, ok := functions.ParseFlag(name)
	if !ok && p.err == nil {
		p.err = fmt.Errorf("unknown flag %.80q", name)
	}
	return flag
}

func (p *manifestParser) next() *item {
	it := new(item)
	if p.err == nil {
		p.rest, p.err = it.read(p.rest)
	}
	return it
}

func (p *manifestParser) expect(tag byte) *item {
	it := p.next()
	if p.err == nil && it.tag != tag {
		p.err = fmt.Errorf("expected a value of type '%c', got '%c'", tag, it.tag)
	}
	return it
}

func (p *manifestParser) text() string { return string(p.expect(tagBulk).text) }

func (p *manifestParser) each(tag byte, read func()) {
	for n := p.expect(tag).bits; n > 0 && p.err == nil; n-- {
		read()
	}
}

func (p *manifestParser) fields(read func(key string)) {
	p.each(tagMap, func() { read(p.text()) })
}

// skip passes a field that a later SDK may add.
func (p *manifestParser) skip() {
	for due := 1; due > 0 && p.err == nil; due-- {
		due += p.next().children()
	}
}
