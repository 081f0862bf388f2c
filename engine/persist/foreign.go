package persist

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// checkForeignLog refuses a folder where Redis's append-only file, which Tenon cannot
// read, is newer than the dump file. Starting there would drop its writes unseen.
func (f folder) checkForeignLog() error {
	var dumped time.Time
	if info, err := os.Stat(f.dumpPath); err == nil {
		dumped = info.ModTime()
	}
	parts, _ := os.ReadDir(filepath.Join(f.dir, "appendonlydir")) // there is seldom such a folder
	names := []string{"appendonly.aof"}
	for _, part := range parts {
		if extension := filepath.Ext(part.Name()); extension == ".aof" || extension == ".rdb" {
			names = append(names, filepath.Join("appendonlydir", part.Name()))
		}
	}
	for _, name := range names {
		path := filepath.Join(f.dir, name)
		if info, err := os.Stat(path); err == nil && info.Size() > 0 && info.ModTime().After(dumped) {
			return fmt.Errorf("%s is Redis's append-only file, which Tenon cannot read, and may have writes that %s lacks. "+
				"To keep them, start Redis there and stop it with SHUTDOWN SAVE; to do without, move Redis's file away", path, f.dumpPath)
		}
	}
	return nil
}
