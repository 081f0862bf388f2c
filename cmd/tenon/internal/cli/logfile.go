package cli

import "os"

// logFile follows its path, so that a log can be rotated by renaming it, as Redis's can.
// It is not safe for concurrent use, and slog's handlers write one record at a time.
type logFile struct {
	path   string
	file   *os.File
	opened os.FileInfo
}

func (l *logFile) open() error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640)
	if err != nil {
		return err
	}
	if l.file != nil {
		l.file.Close()
	}
	l.file = file
	l.opened, err = file.Stat()
	return err
}

func (l *logFile) Write(record []byte) (int, error) {
	if now, err := os.Stat(l.path); err != nil || !os.SameFile(now, l.opened) {
		_ = l.open() // the old file is better than none
	}
	return l.file.Write(record)
}
