package cli

import "testing"

func TestChooseVersion(t *testing.T) {
	const unfilled = "$Format:%h %(describe)$"
	for _, test := range []struct{ build, archived, recorded, want string }{
		{"a tagged commit", unfilled, "v1.2.0", "v1.2.0"},
		{"a changed tree", unfilled, "v1.2.1-0.20270102030405-0123456789ab+dirty", "v1.2.1-0.20270102030405-0123456789ab+dirty"},
		{"go run", unfilled, "(devel)", "devel"},
		{"an archive of a tag", "0123456 v1.2.0", "(devel)", "v1.2.0"},
		{"an archive before any tag", "0123456 ", "(devel)", "devel-0123456"},
		{"an archive from an old git", "0123456 %(describe)", "(devel)", "devel-0123456"},
		{"an archive in another repository", "0123456 v1.2.0-3-g0123456", "v9.0.0", "v1.2.0-3-g0123456"},
	} {
		if got := chooseVersion(test.archived, test.recorded); got != test.want {
			t.Errorf("%s: got %s, want %s", test.build, got, test.want)
		}
	}
}
