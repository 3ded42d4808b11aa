package packets

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"killpoint/internal/text"
	"killpoint/internal/yamlfile"
)

var (
	programPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._+-]*$`)
	versionPattern = regexp.MustCompile(`^[1-9]\d*(\.\d+)*$`)
	// leadsOutside matches an absolute path, a home folder, a drive, a backslash or a ".." step,
	// also as one alternative of a glob.
	leadsOutside = regexp.MustCompile(`(^|^\{|^\{[^}]*,)(/|~/|[A-Za-z]:)|\\|(^|[/{,])\.\.($|[/},])`)
)

func (m manifest) checkID(field, id string, taken []string) {
	switch {
	case id == "":
		m.file.Errorf(field, "missing; give a short name such as ack-last")
	case !idPattern.MatchString(id):
		m.file.Errorf(field, "%q must be at most 64 letters, digits, dots, dashes or underscores", id)
	case slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(id, other) }):
		m.file.Errorf(field, "%q is used twice", id)
	}
}

func (m manifest) checkRange(field string, value, low, high int) bool {
	ok := low <= value && value <= high
	if !ok {
		m.file.Errorf(field, "must be from %d to %d, not %d", low, high, value)
	}
	return ok
}

// checkVersion wants a language's version, if it is given, in as many parts as the example has.
func (m manifest) checkVersion(field, version, example string) {
	if version != "" && (!versionPattern.MatchString(version) || strings.Count(version, ".") != strings.Count(example, ".")) {
		m.file.Errorf(field, "must be the version that the prompt names, written like %s, not %q", example, version)
	}
}

func (m manifest) checkHarm(field, harm string) {
	if harm != "" {
		checkChoice(m.file, field, harm, []string{"lost", "repeated"})
	}
}

func checkChoice(file *yamlfile.File, field, value string, choices []string) bool {
	switch {
	case slices.Contains(choices, value):
		return true
	case value == "":
		file.Errorf(field, "missing; %s", text.Hint(value, choices))
	default:
		file.Errorf(field, "unknown value %q; %s", value, text.Hint(value, choices))
	}
	return false
}

// checkPath cleans a relative path, and refuses one that could lead outside its folder.
func checkPath(file *yamlfile.File, field string, value *string) bool {
	switch {
	case path.Clean(*value) == ".":
		file.Errorf(field, "missing; give a relative path")
	case leadsOutside.MatchString(*value):
		file.Errorf(field, `%q may lead outside the packet's folder; give a relative path with forward slashes and no ".."`, *value)
	default:
		*value = path.Clean(*value)
		return true
	}
	return false
}

func (m manifest) checkFolder(field string, dir *string) bool {
	if !checkPath(m.file, field, dir) {
		return false
	}
	if len(under(m.Files, *dir)) == 0 {
		m.file.Errorf(field, "the packet has no folder %q with files in it, outside samples/", *dir)
		return false
	}
	return true
}

// checkGlob cleans a glob under repo/. One that names a folder stands for all that is in it.
func (m manifest) checkGlob(field string, glob *string) bool {
	namesFolder := strings.HasSuffix(*glob, "/")
	if !checkPath(m.file, field, glob) {
		return false
	}
	if !doublestar.ValidatePattern(*glob) {
		m.file.Errorf(field, "%q is not a valid glob; check its brackets and braces", *glob)
		return false
	}
	if namesFolder || len(under(m.Repo, *glob)) > 0 {
		*glob += "/**"
	}
	return true
}

func matchesAny(glob string, files map[string][]byte) bool {
	for name := range files {
		if doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return false
}
