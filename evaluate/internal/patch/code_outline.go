package patch

import (
	"encoding/json"
	"strings"
)

// outline is a rough picture of a file, drawn without parsing it: enough to tell all of a file from part of it.
type outline struct {
	family string
	size   int
	height int
	// lines is the set of lines that have text; first is the first of them that is not a comment.
	lines map[string]bool
	first string
	// opensAtTop is false for code that starts indented, or in the middle of a construct.
	opensAtTop bool
	// hasHeader is set by an import, a package clause or the like.
	hasHeader  bool
	hasExports bool
	// defines holds the file's own top-level names, and topLevel those and its imports.
	defines, topLevel map[string]bool
	// exports holds the names that other files rely on; in JSON, the top-level keys.
	exports map[string]bool
	// uses holds each free-standing identifier, and binds those that are declared anywhere.
	uses, binds map[string]bool
}

var (
	// headerLine matches an import, a package clause or the like.
	headerLine = pattern(`^(?:import[\s{*(]|from \S+ import\b|['"]use strict|package \w|use \w|using \w|#include|#!|require[ (_]|` +
		`(?:const|let|var|\}) ?[^=]*= ?require\()`)
	// definitionLine captures the name that a line defines, after a keyword or before "=".
	definitionLine = pattern(`^(?:(?:export|default|declare|abstract|async|pub|public|final|static) +)*` +
		`(?:function\b[ *]*|(?:class|const|let|var|type|interface|enum|def|fn|struct|trait|module) +|func +(?:\([^)]*\) *)?)([\w$]+)|^([A-Za-z_]\w*) *(?::[^=]+)?= `)
	// exportList captures the names in "export { a, b }", "module.exports = { a, b }" and "exports.a".
	exportList = pattern(`(?m)^(?:export +(?:type +)?|module\.exports *= *)\{([^}]*)|^(?:module\.)?exports\.([\w$]+)|^(?:module\.exports *=|export default) *([\w$]+);?$`)
	// importedName captures the names that an import or a require brings in.
	importedName = pattern(`(?m)^(?:import\s([^;'"]*?)\sfrom\b|(?:const|let|var)\s([^=;]*)=\s*require\(|from \S+ import (\([^)]*|.*)|import ([\w., ]+)$)`)
	testCall     = pattern(`(?m)^\s*(?:(?:test|it|describe)(?:\.\w+)?\(|(?:async )?def test_|func Test|#\[test\])`)

	bindingWords = wordSet("function class const let var type interface enum def fn func struct as for import mut")
	controlWords = wordSet("if while switch with elif return await")
)

func looksLikeTests(content string) bool {
	return (strings.Contains(content, "est") || strings.Contains(content, "it(")) && testCall().MatchString(content)
}

func outlineOf(file, text string) *outline {
	o := &outline{family: familyOf(file), size: len(text), height: strings.Count(text, "\n"), lines: lineSet(text), exports: map[string]bool{}}
	source := decode(text)
	code := source
	if isProgram(o.family) || o.family == "json" {
		code = blankOut(code, o.family)
	}
	lines, codeLines := splitLines(source), splitLines(code)
	for i, line := range codeLines {
		if !isBlank(line) {
			o.first = looseKey(lines[i])
			o.opensAtTop = indentOf(lines[i]) == "" && !hasAnyPrefix(o.first, "}", ")", "]", ".", "else", "return ")
			break
		}
	}
	switch {
	case o.family == "json":
		o.readKeys(text)
	case isProgram(o.family):
		o.readProgram(lines, codeLines)
		o.readLists(code)
		o.readIdentifiers(code)
	}
	return o
}

func (o *outline) readKeys(text string) {
	o.opensAtTop = hasAnyPrefix(o.first, "{", "[")
	var object map[string]json.RawMessage
	if start := strings.IndexByte(text, '{'); start >= 0 && json.Unmarshal([]byte(text[start:]), &object) == nil {
		for key := range object {
			o.exports[key] = true
		}
	}
}

func (o *outline) readProgram(lines, codeLines []string) {
	o.defines, o.topLevel = map[string]bool{}, map[string]bool{}
	for i, line := range codeLines {
		if hasAnyPrefix(lines[i], "export ", "module.exports") {
			line = lines[i] // even if a stray backtick made it look like part of a string
		}
		if line == "" || line[0] == ' ' && lines[i][0] != '#' || line[0] == '\t' {
			continue
		}
		if headerLine().MatchString(lines[i]) {
			o.hasHeader = true
			continue
		}
		exported := hasAnyPrefix(line, "export ", "module.exports", "exports.")
		o.hasExports = o.hasExports || exported
		match := definitionLine().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		name := match[1] + match[2]
		o.defines[name], o.topLevel[name] = true, true
		isPublic := o.family != "javascript" && match[1] != "" && !hasAnyPrefix(name, "_", "test_", "Test")
		if exported || isPublic {
			o.exports[name], o.hasExports = true, true
		}
	}
}

// readLists adds the names in import and export lists, which may run over several lines.
func (o *outline) readLists(code string) {
	if o.hasHeader {
		for _, match := range importedName().FindAllStringSubmatch(code, -1) {
			for item := range strings.SplitSeq(strings.Join(match[1:], ""), ",") {
				if names := identifiers(item); len(names) > 0 {
					o.topLevel[names[len(names)-1]] = true
				}
			}
		}
	}
	if o.hasExports && o.family == "javascript" {
		for _, match := range exportList().FindAllStringSubmatch(code, -1) {
			for item := range strings.SplitSeq(strings.Join(match[1:], ""), ",") {
				key, _, _ := strings.Cut(item, ":")
				if names := identifiers(key); len(names) > 0 {
					o.exports[names[len(names)-1]] = true
				}
			}
		}
	}
}

func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
}

// readIdentifiers fills uses and binds. It errs towards "declared", since a name wrongly taken for undeclared
// could get a whole file refused.
func (o *outline) readIdentifiers(code string) {
	o.uses, o.binds = map[string]bool{}, map[string]bool{}
	// Each open bracket gathers the names in it, which turn out to be bound if it is a pattern or a parameter list.
	type group struct {
		after string
		from  int
	}
	var groups []group
	var gathered []string
	previous := ""
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case isWordByte(c):
			start := i
			for i+1 < len(code) && isWordByte(code[i+1]) {
				i++
			}
			word, next := code[start:i+1], upcoming(code, i+1)
			isProperty := start > 0 && code[start-1] == '.' && !strings.HasSuffix(code[:start], "...")
			switch {
			case isProperty:
			case bindingWords()[previous], hasAnyPrefix(code[i+1:], ":"), hasAnyPrefix(next, "=") && !hasAnyPrefix(next, "=="):
				o.binds[word] = true
			default:
				o.uses[word] = true
				gathered = append(gathered, word)
			}
			previous = word
		case c == '(' || c == '[' || c == '{':
			groups, previous = append(groups, group{after: previous, from: len(gathered)}), ""
		case (c == ')' || c == ']' || c == '}') && len(groups) > 0:
			g, next := groups[len(groups)-1], upcoming(code, i+1)
			isParameters := c == ')' && !controlWords()[g.after] && (hasAnyPrefix(next, "=>", "{", "->") || hasAnyPrefix(code[i+1:], ":"))
			if isParameters || bindingWords()[g.after] {
				o.binds[g.after] = true
				for _, word := range gathered[g.from:] {
					o.binds[word] = true
				}
				gathered = gathered[:g.from]
			}
			groups, previous = groups[:len(groups)-1], ""
		case c != ' ' && c != '*':
			previous = ""
		}
	}
}

// upcoming returns the next few characters that are not spaces.
func upcoming(code string, at int) string {
	return strings.TrimLeft(code[at:min(at+8, len(code))], " ")
}
