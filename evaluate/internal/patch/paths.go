package patch

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"killpoint/internal/litter"
)

const (
	maxPathBytes = 1024
	maxNameBytes = 255
	// maxPathDepth leaves room in a container for all the folders that a patch can make.
	maxPathDepth = 32
)

// cleanPath gives the slash path of a file inside the repository, or refuses a name that
// would misbehave on any system where the patch may be laid down.
func cleanPath(name string) (string, error) {
	slashed := strings.ReplaceAll(name, `\`, "/")
	if why := whyUnsafe(slashed); why != "" {
		return "", refuse(UnsafePath, "the path %q %s", excerpt(name), why)
	}
	return path.Clean(slashed), nil
}

// whyUnsafe ends the sentence "the path ..." for an unsafe path, and is "" for a safe one.
func whyUnsafe(name string) string {
	switch {
	case len(name) > maxPathBytes:
		return "is too long"
	case strings.Count(name, "/") > maxPathDepth:
		return "is in too many folders"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, isInvisible):
		return "holds a control character or is not UTF-8"
	case hasAnyPrefix(name, "/", "~/", "$HOME/", "${HOME}/") || len(name) > 1 && name[1] == ':':
		return "is absolute; paths start at the repository's root"
	case path.Clean(name) == "." || strings.HasSuffix(name, "/"):
		return "names no file"
	}
	for part := range strings.SplitSeq(name, "/") {
		// Windows ignores trailing dots and spaces, and reads what follows a colon as a stream's name.
		stem, _, _ := strings.Cut(strings.ToLower(part), ":")
		stem = strings.TrimRight(stem, ". ")
		switch {
		case stem == "" && strings.HasPrefix(part, ".."):
			return `climbs with ".."`
		case stem == ".git" || stem == "git~1":
			return "is inside .git"
		case len(part) > maxNameBytes:
			return "has a name that is too long"
		}
	}
	return ""
}

func isInvisible(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Cf, r) }

// checkPaths cleans every path that the edits are sure of, so that unsafe_path outranks other refusals.
func checkPaths(edits []*edit) error {
	for _, e := range edits {
		names := []*string{&e.path, &e.from}
		if len(e.names) > 0 && e.names[0].firm {
			names = append(names, &e.names[0].path)
		}
		for _, name := range names {
			if *name == "" {
				continue
			}
			clean, err := cleanPath(*name)
			if err != nil {
				return err
			}
			*name = clean
		}
		if e.link && e.action == create && litter.For(nil).Ignores(e.path) {
			e.action = leaveOut // as in node_modules/.bin
		} else if e.link {
			return refuse(UnsafePath, "%q would be a symbolic link or a submodule", e.path)
		}
	}
	return nil
}

// firstPath returns the first that names a file.
func firstPath(files ...string) string {
	for _, file := range files {
		if file != "" && file != devNull {
			return file
		}
	}
	return ""
}
