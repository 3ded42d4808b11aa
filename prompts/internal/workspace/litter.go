package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// commonLitter is what builds, tests and agents leave behind, in the syntax of .gitignore.
const commonLitter = `
.git node_modules .npm .pnpm-store .yarn .cache .vite .vitest .turbo .eslintcache .nyc_output *.tsbuildinfo
package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb Cargo.lock uv.lock
__pycache__ *.pyc *.egg-info .venv .tox .pytest_cache .mypy_cache .ruff_cache .coverage .gradle *.class *.o
/dist /build /out /target /coverage /tmp /venv
*.log *.orig *.rej *.bak *.swp *.tmp *~ nohup.out .DS_Store Thumbs.db .gitignore .idea .vscode
.aider* .claude .codex .opencode .cursor .gemini
`

// litter knows the new files that are no part of a patch.
type litter struct {
	globs []string
}

// newLitter adds the packet's own .gitignore, as supplied: the agent's version could hide its changes.
func newLitter(base map[string][]byte) litter {
	patterns := strings.Fields(commonLitter)
	for line := range strings.Lines(string(base[".gitignore"])) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, line)
		}
	}
	var l litter
	for _, pattern := range patterns {
		negation := ""
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			negation, pattern = "!", rest
		}
		pattern = strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		l.globs = append(l.globs, negation+path.Clean(strings.TrimPrefix(pattern, "/")))
	}
	return l
}

// matches lets the last pattern decide, as git does.
func (l litter) matches(name string) bool {
	for _, glob := range slices.Backward(l.globs) {
		glob, negated := strings.CutPrefix(glob, "!")
		if matched, _ := doublestar.Match(glob, name); matched {
			return !negated
		}
	}
	return false
}
