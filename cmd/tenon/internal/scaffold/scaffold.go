// Package scaffold writes new projects.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/tenon-server/tenon/sdk"
)

// Languages are those that have a template.
var Languages = []string{"lua", "go", "rust"}

// templates has a folder for each language. Their files end in .tmpl, so that
// none is taken for a part of this module.
//
//go:embed all:templates
var templates embed.FS

// sdkFolder is where a project keeps its copy of the SDK.
const sdkFolder = "tenon-sdk"

// validName admits what is a name in every language and in a shell, so that the
// templates need not quote it.
var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)

// names is what a template is filled with.
type names struct {
	Project string
	// Library is Project in the letters that a library's name can have.
	Library string
}

// Create writes a project into dir, and names it after that folder. If any of its
// files exists, it writes none.
func Create(dir, language string) error {
	if !slices.Contains(Languages, language) {
		return fmt.Errorf("there is no template for the language %q\nChoose one with --lang %s", language, strings.Join(Languages, "|"))
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	name := filepath.Base(absolute)
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name a project\nUse a letter, then up to 63 letters, digits, '-' and '_', all ASCII", name)
	}
	if language == "rust" && name == "tenon" {
		return errors.New("\"tenon\" is the name of the SDK's own crate\nChoose another")
	}
	files, err := render(language, names{Project: name, Library: strings.ReplaceAll(name, "-", "_")})
	if err != nil {
		return err
	}
	if err := addSDK(files, language); err != nil {
		return err
	}
	return write(dir, files)
}

// tree is the contents of files, by their slash-separated paths.
type tree map[string][]byte

func read(source fs.FS, root string) (tree, error) {
	files := tree{}
	return files, fs.WalkDir(source, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, root+"/")], err = fs.ReadFile(source, name)
		}
		return err
	})
}

func render(language string, with names) (tree, error) {
	sources, err := read(templates, path.Join("templates", language))
	if err != nil {
		return nil, err
	}
	files := tree{}
	for name, source := range sources {
		var file bytes.Buffer
		if err := template.Must(template.New(name).Parse(string(source))).Execute(&file, with); err != nil {
			return nil, err
		}
		files[strings.ReplaceAll(strings.TrimSuffix(name, ".tmpl"), "LIBRARY", with.Library)] = file.Bytes()
	}
	return files, nil
}

func addSDK(files tree, language string) error {
	if language == "lua" {
		return nil
	}
	source, err := read(sdk.Source, language)
	for name, file := range source {
		if !strings.HasSuffix(name, "_test.go") {
			files[path.Join(sdkFolder, name)] = file
		}
	}
	return err
}

func write(dir string, files tree) error {
	order := slices.Sorted(maps.Keys(files))
	for _, name := range order {
		switch _, err := os.Lstat(filepath.Join(dir, name)); {
		case err == nil:
			return fmt.Errorf("%s exists already, so nothing was written\nChoose another name, or move that away", filepath.Join(dir, name))
		case !errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("cannot make a project in %s: %w\nChoose another name", dir, errors.Unwrap(err))
		}
	}
	for _, name := range order {
		if err := writeNew(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

func writeNew(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
