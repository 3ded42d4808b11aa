// Package litter tells people's work from what tools leave beside it, in a packet's folder or in a working
// copy of its repo. An agent's copy and a folder given to `grade` are read by the same rules.
package litter

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// common is what builds, tests and agents leave behind, in the syntax of .gitignore.
const common = `
.git .hg .svn .killpoint .env .env.local
node_modules .npm .pnpm-store .yarn .cache .vite .vitest .turbo .eslintcache .nyc_output *.tsbuildinfo
package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb Cargo.lock uv.lock
__pycache__ *.pyc *.egg-info .venv .tox .pytest_cache .mypy_cache .ruff_cache .coverage .gradle *.class *.o
/dist /build /out /target /coverage /tmp /venv
*.log *.orig *.rej *.bak *.swp *.tmp *~ nohup.out .DS_Store ._* __MACOSX Thumbs.db desktop.ini .gitignore .idea .vscode
.aider* .claude .codex .opencode .cursor .gemini
`

// Filter knows the new files that are no part of a patch.
type Filter struct {
	rules []rule
	// supplied holds each file of the repo and each folder above one. They are never litter.
	supplied map[string]bool
}

// rule is one line of a .gitignore.
type rule struct {
	glob    string
	negated bool
	// anywhere matches the last name of a path, in whatever folder.
	anywhere bool
}

// For returns the filter for a repo. It adds the repo's .gitignore as supplied, since a candidate's
// version could hide its changes.
func For(repo map[string][]byte) Filter {
	patterns := strings.Fields(common)
	for line := range strings.Lines(string(repo[".gitignore"])) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, line)
		}
	}
	f := Filter{supplied: map[string]bool{".": true}}
	for name := range repo {
		for ; !f.supplied[name]; name = path.Dir(name) {
			f.supplied[name] = true
		}
	}
	for _, pattern := range patterns {
		glob, negated := strings.CutPrefix(strings.TrimSuffix(pattern, "/"), "!")
		f.rules = append(f.rules, rule{path.Clean(strings.TrimPrefix(glob, "/")), negated, !strings.Contains(glob, "/")})
	}
	return f
}

// Supplied reports whether the repo has a file or folder at that slash path.
func (f Filter) Supplied(name string) bool { return f.supplied[name] }

// Ignores reports whether a slash path is litter, or lies in a folder that is.
func (f Filter) Ignores(name string) bool {
	for ; !f.supplied[name] && name != "/"; name = path.Dir(name) {
		if f.matches(name) {
			return true
		}
	}
	return false
}

// matches lets the last pattern decide, as git does.
func (f Filter) matches(name string) bool {
	for _, rule := range slices.Backward(f.rules) {
		subject := name
		if rule.anywhere {
			subject = path.Base(name)
		}
		if matched, _ := doublestar.Match(rule.glob, subject); matched {
			return !rule.negated
		}
	}
	return false
}

// inPacket is shorter than the list for a candidate's work, since a packet may well hold a lock file or
// a log. Changing it changes the digest of every packet that holds such a file.
var inPacket = []string{
	".git", ".killpoint", "node_modules", "__pycache__", ".pytest_cache", ".idea", ".vscode",
	".DS_Store", "._*", "Thumbs.db", "desktop.ini", "*~", ".*.sw?", ".#*",
}

// InPacket reports whether a file or folder of that name is left out of a packet, and so of its digest.
func InPacket(name string) bool {
	return slices.ContainsFunc(inPacket, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
