package abi

import (
	"bytes"
	"testing"
)

// FuzzMessage checks that what a guest sends is either refused, or means what the
// server would itself send as those bytes.
func FuzzMessage(f *testing.F) {
	seed := encoder{limit: MaxMessage}
	seed.Map(2)
	seed.BulkString("functions")
	seed.Array(1)
	seed.Map(1)
	seed.BulkString("flags")
	seed.Array(1)
	seed.BulkString("atomic")
	seed.BulkString("other")
	seed.Set(8)
	seed.Null()
	seed.Bool(true)
	seed.Int(-1)
	seed.Double(0.5)
	seed.Status("OK")
	seed.Error("ERR no")
	seed.BigNumber("-12")
	seed.Verbatim("txt", "hi")
	f.Add(seed.bytes)

	f.Fuzz(func(t *testing.T, message []byte) {
		if manifest, err := ParseManifest(message); err == nil && len(manifest.Functions)*headerSize > len(message) {
			t.Errorf("%d bytes declared %d functions", len(message), len(manifest.Functions))
		}
		var it item
		for len(message) > 0 {
			rest, err := it.read(message)
			out := encoder{limit: MaxMessage}
			if err != nil || write(&out, &it) != nil {
				return
			}
			normalized := it.tag == tagBool || it.tag == tagError && len(it.text) == 0
			if taken := message[:len(message)-len(rest)]; !normalized && !bytes.Equal(out.bytes, taken) {
				t.Errorf("%q came back as %q", taken, out.bytes)
			}
			message = rest
		}
	})
}
