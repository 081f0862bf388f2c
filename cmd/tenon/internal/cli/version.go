package cli

import (
	"runtime/debug"
	"strings"
)

// archived is filled in by git archive, which leaves no repository for Go to ask.
// It is then the commit's short hash, and its description if a tag precedes it.
const archived = "$Format:%h %(describe:tags=true,match=v[0-9]*)$"

// unknownVersion is that of a build that was told nothing of its source.
const unknownVersion = "devel"

func version() string {
	var recorded string
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return chooseVersion(archived, recorded)
}

// chooseVersion prefers an archive's word to what Go recorded, because an archive
// may have been unpacked inside some other repository.
func chooseVersion(archived, recorded string) string {
	switch commit, description, _ := strings.Cut(archived, " "); {
	case strings.HasPrefix(description, "v"):
		return description
	case !strings.HasPrefix(commit, "$"):
		return unknownVersion + "-" + commit
	case strings.HasPrefix(recorded, "v"):
		return recorded
	}
	return unknownVersion
}
