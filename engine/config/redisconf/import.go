// Package redisconf turns a redis.conf, or a valkey.conf, into Tenon's TOML.
//
// The result means what the file meant to Redis, Redis's defaults included. What cannot
// be carried over gets a note, and what would leave a different server, or a more open
// one, gets an error.
package redisconf

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon-server/tenon/engine/config"
)

// Result is an imported file.
type Result struct {
	// TOML has the notes too, as comments.
	TOML string
	// Notes are what the operator must know before starting the server.
	Notes []string
}

// Import converts the file at path, with those that it includes.
func Import(path string) (Result, error) {
	im := importer{settings: config.Default(), seen: map[string]directive{}}
	im.settings.Dir, im.settings.AppendOnly, im.settings.Bind = ".", false, []string{"*", "-::*"}
	if err := im.readFile(path); err != nil {
		return Result{}, err
	}
	if len(im.seen) == 0 { // more likely a failed copy than a wish for Redis's open defaults
		return Result{}, errors.New(path + ": the file has no settings")
	}
	if err := im.convertUsers(); err != nil {
		return Result{}, err
	}
	im.finishPaths()
	im.finishNetwork()
	im.finishPersistence()

	remarks := append([]string{"Imported from " + path + ". Settings that are not here have Tenon's defaults."}, im.notes...)
	if len(im.needless) > 0 {
		slices.Sort(im.needless)
		remarks = append(remarks, "Left out, because Tenon has no use for them: "+strings.Join(slices.Compact(im.needless), ", ")+".")
	}
	text, err := im.settings.Encode(remarks)
	return Result{TOML: text, Notes: im.notes}, err
}

type importer struct {
	settings config.Config
	seen     map[string]directive // the last of each name
	users    []directive
	renames  []directive
	notes    []string
	needless []string
	files    int
}

// These bounds are far above any real configuration. The first ends a loop of includes.
const (
	maxFiles    = 500
	maxFileSize = 16 << 20
)

var errTooManyFiles = fmt.Errorf("more than %d files are included: does one include itself?", maxFiles)

func (im *importer) readFile(path string) error {
	if im.files++; im.files > maxFiles {
		return errTooManyFiles
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if len(text) > maxFileSize {
		return fmt.Errorf("%s: the file is over %d MB", path, maxFileSize>>20)
	}
	directives, err := parse(path, text)
	for i := 0; err == nil && i < len(directives); i++ {
		err = im.apply(directives[i])
	}
	return err
}

func (im *importer) apply(d directive) error {
	d.name = cmp.Or(valkeyNames[d.name], d.name)
	var err error
	switch setting := config.Lookup(d.name); {
	case d.name == "include":
		err = im.include(d)
	case d.name == "user":
		im.users = append(im.users, d)
	case d.name == "rename-command":
		im.renames, err = append(im.renames, d), d.need(2)
	case d.name == "dir": // it need not exist on this machine
		if err = d.need(1); err == nil {
			im.settings.Dir = im.inDir(d.args[0])
		}
	case setting == nil || setting.Inert() || needless(d.name):
		err = im.leaveOut(d)
	default:
		err = im.set(setting, d)
	}
	im.seen[d.name] = d
	return err
}

// inDir returns the file that Redis would open, having moved into dir as it read that line.
func (im *importer) inDir(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(im.settings.Dir, path)
}

func (im *importer) include(d directive) error {
	if err := d.need(1); err != nil {
		return err
	}
	paths := []string{im.inDir(d.args[0])}
	if strings.ContainsAny(d.args[0], "*?[") {
		// A shell's wildcards, which Redis uses, pass over hidden files.
		pattern := paths[0]
		matches, err := filepath.Glob(pattern)
		if err != nil {
			return d.errorf("%w", err)
		}
		if paths = slices.DeleteFunc(matches, func(path string) bool { return hidden(path) && !hidden(pattern) }); len(paths) == 0 {
			im.note(d, "no file here matches %s.", pattern)
		}
	}
	for _, path := range paths {
		if err := im.readFile(path); errors.Is(err, os.ErrNotExist) {
			return d.errorf("%w", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func hidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// set carries over a setting that Tenon has too.
func (im *importer) set(setting *config.Setting, d directive) error {
	text := strings.Join(d.args, " ")
	if !slices.Contains(takeSeveral, setting.Name) || len(d.args) == 0 || strings.Contains(text, "#") {
		if err := d.need(1); err != nil {
			return err
		}
	}
	_, repeated := im.seen[d.name]
	switch {
	case setting.Name == "save" && repeated && text != "":
		text = setting.Get(&im.settings) + " " + text
	case setting.Name == "bind" && text == "":
		im.settings.Bind = nil
		return nil
	case setting.Name == "replica-read-only" && strings.EqualFold(text, "no"):
		im.note(d, "a Tenon replica always refuses writes.")
		return nil
	}
	if err := setting.Set(&im.settings, text); err != nil {
		return d.errorf("%w", err)
	}
	return nil
}

func (im *importer) note(d directive, format string, args ...any) {
	im.notes = append(im.notes, d.place+": "+d.name+": "+fmt.Sprintf(format, args...))
}

// value returns what the last directive of a name said, in lower case.
func (im *importer) value(name string) string {
	return strings.ToLower(strings.Join(im.seen[name].args, " "))
}

// finishPaths moves relative paths into dir, because Tenon, unlike Redis, stays in the
// folder where it was started.
func (im *importer) finishPaths() {
	c := &im.settings
	for _, path := range []*string{&c.LogFile, &c.ACLFile, &c.UnixSocket, &c.TLS.CertFile, &c.TLS.KeyFile, &c.TLS.CACertFile} {
		if *path != "" {
			*path = im.inDir(*path)
		}
	}
	if _, err := os.Stat(c.Dir); err != nil {
		im.note(im.seen["dir"], "Tenon needs this folder in order to start: %v.", err)
	}
}

func (im *importer) finishNetwork() {
	c := &im.settings
	if _, bound := im.seen["bind"]; !bound {
		im.notes = append(im.notes, "There is no bind line, so Redis listened on every address, and Tenon will too. "+
			"Remove bind from the TOML to listen on 127.0.0.1 alone.")
	} else if c.Bind == nil { // Redis's way to have no TCP at all
		c.Bind, c.Port, c.TLS.Port = config.Default().Bind, 0, 0
	}
}

func (im *importer) finishPersistence() {
	c := &im.settings
	dump := filepath.Join(c.Dir, c.DBFileName)
	savesAtExit := slices.Contains(strings.Fields(im.value("shutdown-on-sigterm")+" "+im.value("shutdown-on-sigint")), "save")
	switch {
	case c.AppendOnly:
		im.note(im.seen["appendonly"], "Tenon keeps a log of its own, and cannot read Redis's. "+
			"Stop Redis with SHUTDOWN SAVE, so that %s has every write: Tenon starts from that file.", dump)
	case len(c.SaveRules) == 0 && savesAtExit:
		c.AppendOnly = true
		im.notes = append(im.notes, "Redis saved at a signal, though it had no save rules. Tenon does not, so its log is on instead.")
	case len(c.SaveRules) > 0:
		im.notes = append(im.notes, "Stop Redis first: Tenon starts from "+dump+", and later replaces it. "+
			"As in Redis, a crash loses the writes since the last snapshot; remove appendonly from the TOML to log them.")
	}
}
