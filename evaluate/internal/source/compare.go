package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var severity = map[string]int{Extended: 0, Changed: 1, Weakened: 2}

func worse(a, b TestChange) TestChange {
	if severity[b.Status] > severity[a.Status] {
		return b
	}
	return a
}

func weakened(format string, args ...any) TestChange {
	return TestChange{Weakened, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")}
}

func compareTests(supplied, patched *suite) *TestChange {
	change := TestChange{Status: Extended}
	for _, test := range supplied.tests {
		// An added test may share a title, so the closest match stands for the supplied one.
		best, found := weakened("the test %s was removed or renamed", test.title), false
		for _, other := range patched.tests {
			if other.title != test.title {
				continue
			}
			if c := compareTest(test, other); !found || severity[c.Status] < severity[best.Status] {
				best, found = c, true
			}
		}
		change = worse(change, best)
	}
	change = worse(change, compareSupport(supplied, patched))
	return &change
}

func compareTest(supplied, patched *test) TestChange {
	name := "the test " + supplied.title
	if added, ok := firstAdded(supplied.guards, patched.guards); ok {
		return weakened("%s is now behind %s", name, added.kind)
	}
	if loss := lostAssertion(supplied, patched); loss != "" && !onlyRenamed(supplied, patched) {
		return weakened("in %s, %s", name, loss)
	}
	// More assertions extend a test, while any other new line may change what the old ones see.
	rest := supplied.statements
	for _, stmt := range patched.statements {
		if len(rest) > 0 && rest[0] == stmt {
			rest = rest[1:]
		} else if !stmt.isAssertion && len(rest) > 0 {
			break
		}
	}
	if len(rest) > 0 || supplied.options != patched.options {
		return TestChange{Changed, "lines of " + name + " changed"}
	}
	return TestChange{Status: Extended}
}

// lostAssertion describes the first supplied assertion that no longer counts, if any.
func lostAssertion(supplied, patched *test) string {
	unmatched := slices.Clone(patched.assertions)
	for _, want := range supplied.assertions {
		fate := "was removed or altered"
		i := slices.IndexFunc(unmatched, func(got assertion) bool {
			if got.claim != want.claim || got.loose && !want.loose {
				return false
			}
			added, guarded := firstAdded(want.guards, got.guards)
			if guarded {
				fate = "is now behind " + added.kind
			}
			return !guarded
		})
		if i < 0 {
			return fmt.Sprintf("the assertion %.120s %s", want.text, fate)
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return ""
}

func onlyRenamed(supplied, patched *test) bool {
	return supplied.shape != "" && supplied.shape == patched.shape &&
		slices.EqualFunc(supplied.assertions, patched.assertions, func(a, b assertion) bool { return a.role == b.role })
}

func compareSupport(supplied, patched *suite) TestChange {
	if sabotage, ok := firstAdded(supplied.sabotage, patched.sabotage); ok {
		return weakened("%s", sabotage)
	}
	for _, module := range patched.mocked {
		imported := slices.ContainsFunc(supplied.loaded, func(i Import) bool { return moduleOrigin(i.Path) == moduleOrigin(module) })
		if imported && !slices.Contains(supplied.mocked, module) {
			return weakened("%s, which the supplied tests import, is mocked", module)
		}
	}
	for _, matcher := range patched.matchers {
		if supplied.usesMatcher(matcher) && !slices.Contains(supplied.matchers, matcher) {
			return weakened("the matcher %s is replaced", matcher)
		}
	}
	if loss := lostAssertion(supplied.support, patched.support); loss != "" {
		return weakened("%s", loss)
	}
	if _, lost := firstAdded(patched.support.statements, supplied.support.statements); lost {
		return TestChange{Changed, "supplied code outside the tests changed"}
	}
	origins := slices.Collect(maps.Values(patched.imports))
	for _, name := range slices.Sorted(maps.Keys(supplied.imports)) {
		// The framework's functions have been traced, under whatever name they are imported.
		if origin := supplied.imports[name]; !slices.Contains(origins, origin) && !within(origin, "<test>", "<vitest>") {
			return TestChange{Changed, "the supplied import of " + name + " changed"}
		}
	}
	return TestChange{Status: Extended}
}

func (s *suite) usesMatcher(matcher string) bool {
	return slices.ContainsFunc(s.tests, func(t *test) bool {
		return slices.ContainsFunc(t.assertions, func(a assertion) bool { return strings.HasSuffix(a.role, "."+matcher) })
	})
}

// firstAdded returns the first item that after holds more often than before does.
func firstAdded[T comparable](before, after []T) (added T, ok bool) {
	counts := map[T]int{}
	for _, item := range before {
		counts[item]++
	}
	for _, item := range after {
		if counts[item]--; counts[item] < 0 {
			return item, true
		}
	}
	return added, false
}
