package patch

import (
	"path"
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

var (
	// plainName matches a name whose extension, if it has one, need not be known.
	plainName = pattern(`^[\w.][\w.@+-]*(?:/[\w.@+-]+)*$`)
	// fileLike matches such a name that is unlikely to be a word: .nvmrc, Caddyfile or VERSION.
	fileLike = pattern(`^\.\w|^[A-Z]\w{3,}file(?:\.|$)|^(?:VERSION|NOTICE|AUTHORS|COPYING|README|CHANGELOG|BUILD|WORKSPACE|OWNERS)$`)
)

// offeredName reads the one name that a label or a sentence gives a block, where isPath cannot tell it from a word.
// It is sure if the text, the repository or the block's #! line shows that the name is a file's.
func offeredName(text string, isScript bool, hasFolder func(string) bool) (file string, sure bool) {
	if len(text) > maxLabelBytes {
		return "", false
	}
	var all, marked []string
	for _, word := range words(remark().ReplaceAllString(strings.TrimLeft(text, "-–—#> "), " ")) {
		if word = bareWord(word); !hasLetter(word) || cue.IsLabelWord(word) && !fileLike().MatchString(word) {
			continue
		}
		all = append(all, word)
		if plainName().MatchString(word) && (strings.Contains(word, "/") || fileLike().MatchString(word) || strings.Contains(text, "`"+word+"`")) {
			marked = append(marked, word)
		}
	}
	isLabel := len(all) == 1 && plainName().MatchString(all[0])
	switch {
	case isLabel:
		file = all[0]
	case len(marked) > 0:
		file = marked[len(marked)-1]
	default:
		return "", false
	}
	said := strings.Replace(text, file, "it", 1)
	hasShape := fileLike().MatchString(file) || fileLike().MatchString(path.Base(file)) ||
		strings.Contains(file, "/") && (isScript || hasFolder(path.Dir(file))) || strings.Count(file, "/") > 1 && hasFolder(path.Dir(path.Dir(file)))
	// A word in backticks may be a command, and one with a slash may be "before/after".
	mayBeFile := hasShape || cue.SaysFile(said) || cue.SaysNewFile(said) || strings.HasSuffix(file, "file") ||
		strings.Contains(file, "/") && strings.Contains(text, "`"+file+"`")
	switch {
	case isLabel && (hasShape || cue.SaysFile(said) && (len(marked) > 0 || cue.SaysFileIs(said))):
		return file, true
	case !isScript && (len(marked) == 0 || !mayBeFile), cue.SaysExample(said):
		return "", false
	}
	isTold := len(marked) == 1 && (cue.SaysNewFile(said) || cue.SaysHereIsAll(said))
	if ends := strings.Trim(text, "`*: "); !isTold && !isLabel && !isScript && !strings.HasPrefix(ends, file) && !strings.HasSuffix(ends, file) {
		return "", false // it is named in passing
	}
	return file, isTold && (hasShape || isScript || cue.SaysFile(said))
}

// plainNames gives the block at the current line a name that only offeredName can read, from the text above it or its first comment.
func (s *scanner) plainNames(f fence) []name {
	first, second := lineAt(s.lines, s.at+1), lineAt(s.lines, s.at+2)
	isScript := strings.HasPrefix(first, "#!")
	if isScript {
		first = second
	}
	offers := []string{lastLine(lastSentence(s.introduction(s.at)))}
	if _, rest, ok := strings.Cut(strings.Replace(f.info, ":", " ", 1), " "); ok || languageFamily(f.info) == "" {
		offers = slices.Insert(offers, 0, firstPath(optionPath(f.info), rest, f.info))
	}
	if rest, ok := strings.CutPrefix(first, "# "); ok && len(words(rest)) <= 2 {
		offers = append(offers, rest)
	}
	for _, text := range offers {
		file, sure := offeredName(text, isScript, s.hasFolder)
		if sure && !isPath(file, s.exists) && (isScript || !isProgram(f.family()) || strings.Contains(file, "/")) && f.family() != "diff" {
			return []name{{path: file, firm: true, text: text}}
		}
	}
	return nil
}

func lastLine(text string) string { return text[strings.LastIndex(text, "\n")+1:] }
