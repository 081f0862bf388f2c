package sdk

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestSourceHasEveryFileOfTheSDKs(t *testing.T) {
	notSource := []string{"rust/target", "rust/tests", "rust/benches", "rust/examples", "rust/Cargo.lock"}
	for _, root := range []string{"go", "rust"} {
		err := fs.WalkDir(os.DirFS("."), root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			skipped := slices.Contains(notSource, name) || entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")
			switch _, absent := fs.Stat(Source, name); {
			case skipped && absent == nil:
				t.Errorf("%s is embedded", name)
			case skipped && entry.IsDir():
				return fs.SkipDir
			case !skipped && !entry.IsDir() && absent != nil && path.Ext(name) != ".md":
				t.Errorf("%s is not embedded", name)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
