package patch

import (
	"path"
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

// fragment is a block that belongs to a file and is not all of it.
type fragment struct {
	edit *edit
	name name
	// file is the cleaned path; late is set when the reply had already given that file whole.
	file string
	late bool
	// guessed is set when the block had no name and redefines something of the main file.
	guessed bool
}

// consider decides what a block is: a file, a quotation, a fragment or an example.
func (w *workspace) consider(e *edit) error {
	e.inNote = true
	if w.isSaidToBeUnchanged(e) {
		w.quoted, e.inNote = true, false
		return nil
	}
	block := &candidate{edit: e}
	var partOf *fragment
	for _, n := range e.names {
		file, err := cleanPath(n.path)
		if err != nil && (n.firm || cue.SaysCreate(n.text)) {
			return err
		}
		if err != nil {
			continue
		}
		if file = w.meantPath(block, file); !n.firm && w.isOnlyMentioned(block, n, file) {
			continue
		}
		if w.takeAs(block, n, file) {
			return nil
		}
		if f := w.file(file); partOf == nil && f.latest != nil && !block.outlineAs(file).imports(w.outline(file, f.reference())) {
			partOf = &fragment{edit: e, name: n, file: file, late: f.rewritten}
		}
		if n.firm {
			break
		}
	}
	if partOf == nil || !partOf.name.firm {
		if taken, err := w.takeUnnamed(block); taken || err != nil {
			return err
		}
	}
	if partOf == nil {
		partOf = w.partOfMain(block)
	}
	if partOf != nil {
		w.fragments = append(w.fragments, *partOf)
	} else if isProgram(e.family) {
		w.unplaced = true
		if looksLikeTests(e.content) {
			w.repairs.add("tests with no path", repairUnused)
		}
	}
	return nil
}

var testPath = pattern(`(?i)test|spec`)

// isOnlyMentioned reports whether a block is plainly not the file that its sentence names:
// it tests or uses that file, or is a version of another.
func (w *workspace) isOnlyMentioned(block *candidate, n name, file string) bool {
	old := w.file(file).reference()
	isTests := looksLikeTests(block.content) && isProgram(familyOf(file))
	if old == nil {
		if isTests {
			return !testPath().MatchString(file) && len(block.names) > 1
		}
		isTold := len(block.names) == 1 && cue.SaysCreate(n.text) && familyOf(file) == familyOf(w.main)
		return !isTold && w.inBase(w.main) && w.isWholeMain(block)
	}
	mine, named := block.outlineAs(file), w.outline(file, old)
	if mine.imports(named) || isTests && !testPath().MatchString(file) && w.budget.spend(len(old.text)) && !looksLikeTests(old.text) {
		return true
	}
	return !mine.resembles(named) && slices.ContainsFunc(w.recognise(block), func(other string) bool { return other != file })
}

func (w *workspace) isSaidToBeUnchanged(e *edit) bool {
	return slices.ContainsFunc(e.names, func(n name) bool {
		return n.path == e.names[0].path && w.inBase(n.path) && (saysNoChange(e.content) || n.firm && cue.SaysUnchanged(n.text))
	})
}

// candidate is a block with its outline, which is worked out once for each language it is tried as.
type candidate struct {
	*edit
	outlines map[string]*outline
}

func (c *candidate) outlineAs(file string) *outline {
	family := familyOf(file)
	if c.outlines[family] == nil {
		if c.outlines == nil {
			c.outlines = map[string]*outline{}
		}
		c.outlines[family] = outlineOf(file, c.content)
	}
	return c.outlines[family]
}

func (w *workspace) outline(file string, v *version) *outline {
	if v.outline == nil {
		w.budget.spend(len(v.text))
		v.outline = outlineOf(file, v.text)
	}
	return v.outline
}

// meantPath reads "worker.js" as "src/worker.js" when the block is a version or a part of that file.
func (w *workspace) meantPath(block *candidate, file string) string {
	if f := w.file(file); f.latest != nil || f.edited {
		return file
	}
	near := w.nearPath(file)
	if near == "" || len(near) < len(file) && !hasAnyPrefix(file, "repo/", "a/", "b/") {
		return file
	}
	if !block.outlineAs(near).resembles(w.outline(near, w.file(near).base)) {
		return file
	}
	block.repairs.add(repairPath)
	return near
}

// takeAs reports whether the block is settled as a file, or as a quotation of all of it.
func (w *workspace) takeAs(block *candidate, n name, file string) bool {
	f := w.file(file)
	if f.latest == nil {
		if !n.firm && !w.isNewFile(block, n, file) || n.firm && isBlank(block.content) && path.Base(file) != "__init__.py" && path.Base(file) != ".gitkeep" {
			return false
		}
		w.takeWhole(block.edit, file)
		return true
	}
	sureness := hinted
	switch {
	case cue.SaysPart(n.text) && !cue.SaysWhole(n.text):
		sureness = unnamed
	case cue.SaysWhole(n.text):
		sureness = saidWhole
	case n.firm, cue.SaysThisIsTheFile(n.text):
		sureness = firmlyNamed
	}
	mine, old := block.outlineAs(file), w.outline(file, f.reference())
	if sureness == firmlyNamed && f.base == nil && mine.hasHeader && mine.first == old.first && mine.hasExports {
		sureness = saidWhole // nothing relies on a draft's exports
	}
	if !isWhole(mine, old, sureness) {
		return false
	}
	// What would pass for a rewrite of the starter may be an excerpt of the version just given.
	if f.rewritten && w.isExcerpt(mine, file) {
		return false
	}
	w.takeWhole(block.edit, file)
	return true
}

// isExcerpt reports whether a short block leans on what the reply's latest version of a file declares.
func (w *workspace) isExcerpt(block *outline, file string) bool {
	latest := w.outline(file, w.file(file).latest)
	own, imported := block.undeclared(latest)
	return own+imported > 0 && !isWhole(block, latest, firmlyNamed)
}

// isNewFile decides whether a path that is only mentioned above a block is the name of a file to create.
func (w *workspace) isNewFile(block *candidate, n name, file string) bool {
	if isBlank(block.content) {
		return false
	}
	told := cue.SaysCreate(n.text)
	switch family := familyOf(file); {
	case isProgram(family):
		mine := block.outlineAs(file)
		standsAlone := mine.opensAtTop && (mine.hasHeader || len(mine.defines) > 0 || mine.hasExports)
		return told && mine.opensAtTop || standsAlone && (!cue.SaysExample(n.text) || looksLikeTests(block.content))
	case family == "markdown":
		return told || !cue.SaysExample(n.text)
	case family == "text":
		return told && !cue.SaysExample(n.text)
	}
	return told || block.family == familyOf(file) && !cue.SaysExample(n.text)
}

// isWholeMain reports whether a block's content alone makes it a complete version of the main file.
func (w *workspace) isWholeMain(block *candidate) bool {
	if w.main == "" || !block.speaks(w.main) {
		return false
	}
	main, mine := w.file(w.main), block.outlineAs(w.main)
	whole := mine.opensAtTop && mine.hasExports && !looksLikeTests(block.content)
	if old := main.reference(); old != nil && !isBlank(old.text) {
		whole = isWhole(mine, w.outline(w.main, old), unnamed)
	}
	return whole && (!main.rewritten || !w.isExcerpt(mine, w.main))
}

// speaks reports whether the language on the fence allows the block to be a file.
func (c *candidate) speaks(file string) bool {
	return c.family == "" || c.family == familyOf(file) || familyOf(file) == ""
}

// recognise returns the files that a block is a complete version of: the main one, or those much like it.
func (w *workspace) recognise(block *candidate) []string {
	if w.isWholeMain(block) {
		return []string{w.main}
	}
	if strings.Count(block.content, "\n") <= 2 {
		return nil
	}
	return slices.DeleteFunc(w.filesLike(splitLines(block.content)), func(file string) bool {
		mine, old := block.outlineAs(file), w.outline(file, w.file(file).base)
		isClose := mine.keptShare(old) >= mostLines
		if !block.speaks(file) && (!isClose || mine.first != old.first) {
			return true // otherwise it is the language on the fence that is wrong
		}
		return !isWhole(mine, old, unnamed) || w.main != "" && !isClose
	})
}

func (w *workspace) takeUnnamed(block *candidate) (bool, error) {
	files := w.recognise(block)
	if len(files) > 1 {
		return false, refuse(Ambiguous, "a block with no path could be %q or %q", files[0], files[1])
	}
	if len(files) == 1 {
		block.repairs.add(repairUnnamed)
		w.takeWhole(block.edit, files[0])
	}
	return len(files) == 1, nil
}

// takeWhole writes a complete-looking block, unless it is only shown for comparison.
func (w *workspace) takeWhole(e *edit, file string) {
	f := w.file(file)
	content := e.content
	if first, rest, _ := strings.Cut(content, "\n"); commentName(first, w.inBase) != "" && !allowsComment(file, trim(first)) ||
		strings.HasPrefix(rest, "#!") && commentName(first, w.inBase) != "" {
		content = strings.TrimLeft(rest, "\n")
		e.repairs.add(repairComment)
	}
	said := lastSentence(e.intro)
	switch {
	case f.latest != nil && w.repeats(file, content):
		w.quoted, e.inNote = true, false
	case f.edited && cue.SaysOptional(said):
		w.repairs.add(file, repairUnused)
	case f.edited && cue.SaysOld(said) && w.isAnnotatedBase(file, content):
	case f.rewritten && w.findElision(file, content, f.reference()) != "" && !cue.SaysCorrection(e.intro):
		w.fragments = append(w.fragments, fragment{edit: e, file: file, late: true})
	case f.latest != nil && w.marksRemovals(file, content):
		e.inNote, e.form, e.hunks, e.sketch = false, formUnifiedDiff, markedHunks(splitLines(content)), true
		e.repairs.add(repairHeader)
		w.modifyFile(e, file)
	default:
		e.inNote = false
		w.write(e, file, content)
	}
}

// marksRemovals recognises a program that shows its changes as a diff does, with a minus before old lines.
func (w *workspace) marksRemovals(file, content string) bool {
	if !isProgram(familyOf(file)) || !strings.Contains(content, "\n-") {
		return false
	}
	old := w.outline(file, w.file(file).reference())
	return slices.ContainsFunc(splitLines(blankOut(content, old.family)), func(line string) bool { return strings.HasPrefix(line, "-") }) &&
		slices.ContainsFunc(splitLines(content), func(line string) bool {
			removed, ok := strings.CutPrefix(line, "-")
			return ok && hasLetter(removed) && old.lines[looseKey(removed)] && !old.lines[looseKey(line)]
		})
}

// partOfMain recognises an unnamed block that rewrites some of the main file's functions.
func (w *workspace) partOfMain(block *candidate) *fragment {
	if w.main == "" || block.family != "" && block.family != familyOf(w.main) {
		return nil
	}
	main := w.file(w.main)
	if main.base == nil || !block.outlineAs(w.main).redefines(w.outline(w.main, main.base)) || looksLikeTests(block.content) {
		return nil
	}
	return &fragment{edit: block.edit, file: w.main, late: main.rewritten, guessed: true}
}
