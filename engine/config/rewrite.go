package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// Rewrite makes c.File read back as c, atomically. Only the values that differ are
// touched, and a file that has gone is made again.
func (c *Config) Rewrite() error {
	old, err := os.ReadFile(c.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := c.update(string(old))
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if text == string(old) && old != nil {
		return nil
	}
	return ReplaceFile(c.File, text)
}

// change is a key, and the TOML of its new value.
type change struct{ name, literal string }

// changesFrom returns what it takes to turn base into c.
func (c *Config) changesFrom(base *Config) ([]change, error) {
	var changes []change
	for _, setting := range settings {
		if setting.Get(c) != setting.Get(base) {
			literal, err := setting.literal(c)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", setting.Name, err)
			}
			changes = append(changes, change{setting.Name, literal})
		}
	}
	if !slices.Equal(c.Users, base.Users) {
		literal, err := listLiteral(c.Users)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", usersKey, err)
		}
		changes = append(changes, change{usersKey, literal})
	}
	return changes, nil
}

// pending returns the changes that a file's text needs, and what it assigns now.
func (c *Config) pending(text string) ([]change, map[string]assignment, error) {
	written := Default()
	assignments, err := written.decode(text)
	if err != nil {
		return nil, nil, err
	}
	changes, err := c.changesFrom(&written)
	return changes, assignments, err
}

const addedHeading = "# Added by CONFIG REWRITE."

// update returns a file's text, with c's values in it.
func (c *Config) update(text string) (string, error) {
	changes, assignments, err := c.pending(text)
	if err != nil {
		return "", err
	}
	newline := "\n"
	if firstLine, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(firstLine, "\r") {
		newline = "\r\n"
	}
	// Those that the file lacks come first, in the table's order.
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(assignments[a.name].start, assignments[b.name].start) })

	var updated, added strings.Builder
	copied := 0
	for _, change := range changes {
		literal := strings.ReplaceAll(change.literal, "\n", newline)
		a, present := assignments[change.name]
		if !present {
			added.WriteString(change.name + " = " + literal + newline)
			continue
		}
		updated.WriteString(text[copied:a.start] + literal)
		for _, comment := range a.comments {
			updated.WriteString(newline + comment)
		}
		copied = a.end
	}
	updated.WriteString(text[copied:])
	if added.Len() > 0 {
		if text != "" && !strings.HasSuffix(text, "\n") {
			updated.WriteString(newline)
		}
		if !strings.Contains(text, addedHeading) {
			updated.WriteString(newline + addedHeading + newline)
		}
		updated.WriteString(added.String())
	}

	// A file that the server could not start from is worse than a stale one.
	if changes, _, err = c.pending(updated.String()); err == nil && len(changes) > 0 {
		err = fmt.Errorf("%s: the value would not read back as it is", changes[0].name)
	}
	return updated.String(), err
}

// ReplaceFile rewrites an operator's file atomically. It follows a link, and keeps the
// permissions, and the owners as far as the process may.
func ReplaceFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder := filepath.Dir(path)
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(folder), renameio.WithExistingPermissions())
	if err != nil {
		return fmt.Errorf("the server must be allowed to make a file beside %s: %w", path, err)
	}
	defer func() { _ = file.Cleanup() }()
	if info, err := os.Stat(path); err == nil {
		if owners := info.Sys().(*syscall.Stat_t); file.Chown(int(owners.Uid), int(owners.Gid)) != nil {
			_ = file.Chown(-1, int(owners.Gid))
		}
	}
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	// Sentinel counts on a new role lasting through a power cut, so the rename must too.
	entries, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer entries.Close()
	return entries.Sync()
}
