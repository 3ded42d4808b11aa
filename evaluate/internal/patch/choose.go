package patch

import (
	"path"
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

// chooser settles what each edit means. It looks at the files as the earlier edits left them, and changes none.
type chooser struct {
	*workspace
	// main is the file that a block with no name most likely is. It may be empty.
	main string
	// fragments wait until it is known what else the reply did.
	fragments []fragment
	// final caches each file as the edits left it, for comparing fragments with.
	final map[string]*version
	// sawQuotation and sawUnnamedCode explain a reply that changes nothing.
	sawQuotation, sawUnnamedCode bool
}

// settle gives an edit its action and its path, if it lacks them. A block that is no edit stays undecided.
func (c *chooser) settle(e *edit) error {
	switch {
	case e.refusal != nil:
		return e.refusal
	case e.action == undecided:
		return c.settleBlock(e)
	case e.path == "":
		return c.findTarget(e)
	}
	return nil
}

func (c *chooser) explainNoChange() error {
	switch {
	case len(c.leftOut) > 0:
		return refuse(DoesNotApply, "the diff for %q is binary", excerpt(c.leftOut[0]))
	case len(c.repairs.files[repairMode]) > 0:
		return refuse(NoPatch, "the diff only changes modes, which files keep")
	case len(c.order) > 0 || c.sawQuotation:
		return refuse(NoPatch, "the reply only repeats the files as they are")
	case c.sawUnnamedCode:
		return refuse(NoPatch, "no block of the reply has a path or is a complete version of a file")
	}
	return refuse(NoPatch, "the reply holds no file and no diff")
}

// settleBlock decides what a block is: a file, a quotation, a fragment or an example.
func (c *chooser) settleBlock(e *edit) error {
	e.inNote = true
	if c.isSaidToBeUnchanged(e) {
		c.sawQuotation, e.inNote = true, false
		return nil
	}
	block := &candidate{edit: e, outlines: map[string]*outline{}}
	var partOf *fragment
	for _, n := range e.names {
		file, err := cleanPath(n.path)
		if err != nil && (n.firm || cue.SaysCreate(n.text)) {
			return err
		}
		if err != nil {
			continue
		}
		if file = c.meantPath(block, file); !n.firm && c.isOnlyMentioned(block, n, file) {
			continue
		}
		if c.isAllOf(block, n, file) {
			c.takeWhole(e, file)
			return nil
		}
		if f := c.file(file); partOf == nil && f.latest != nil && !block.outlineAs(file).imports(c.outline(file, f.reference())) {
			partOf = &fragment{edit: e, name: n, file: file, late: f.rewritten}
		}
		if n.firm {
			break
		}
	}
	if partOf == nil || !partOf.name.firm {
		switch files := c.recognise(block); {
		case len(files) > 1:
			return refuse(Ambiguous, "a block with no path could be %q or %q", files[0], files[1])
		case len(files) == 1:
			e.repairs.add(repairUnnamed)
			c.takeWhole(e, files[0])
			return nil
		}
	}
	if partOf == nil {
		partOf = c.partOfMain(block)
	}
	if partOf != nil {
		c.fragments = append(c.fragments, *partOf)
	} else {
		c.passOver(e)
	}
	return nil
}

// passOver leaves a block in the note, and says so if it may have been meant as a file.
func (c *chooser) passOver(e *edit) {
	c.sawUnnamedCode = c.sawUnnamedCode || isProgram(e.family)
	isScript := strings.HasPrefix(e.content, "#!")
	file, _ := offeredName(lastLine(lastSentence(e.intro)), isScript, c.hasFolder)
	switch {
	case isProgram(e.family) && looksLikeTests(e.content):
		c.repairs.add("tests with no path", repairUnused)
	case file != "" && familyOf(file) == "" && (isScript || !isProgram(e.family) || strings.Contains(file, "/")):
		c.repairs.add(file, repairUnused)
	case isScript:
		c.repairs.add("a script with no path", repairUnused)
	}
}

var testPath = pattern(`(?i)test|spec`)

// isOnlyMentioned reports whether a block is plainly not the file that its sentence names:
// it tests or uses that file, or is a version of another.
func (c *chooser) isOnlyMentioned(block *candidate, n name, file string) bool {
	old := c.file(file).reference()
	isTests := looksLikeTests(block.content) && isProgram(familyOf(file))
	if old == nil {
		if isTests {
			return !testPath().MatchString(file) && len(block.names) > 1
		}
		isTold := len(block.names) == 1 && cue.SaysCreate(n.text) && familyOf(file) == familyOf(c.main)
		return !isTold && c.inBase(c.main) && c.isWholeMain(block)
	}
	mine, named := block.outlineAs(file), c.outline(file, old)
	if mine.imports(named) || isTests && !testPath().MatchString(file) && c.budget.spend(len(old.text)) && !looksLikeTests(old.text) {
		return true
	}
	return !mine.resembles(named) && slices.ContainsFunc(c.recognise(block), func(other string) bool { return other != file })
}

// candidate is a block with its outline, which is worked out once for each language it is tried as.
type candidate struct {
	*edit
	outlines map[string]*outline
}

func (b *candidate) outlineAs(file string) *outline {
	family := familyOf(file)
	if b.outlines[family] == nil {
		b.outlines[family] = outlineOf(file, b.content)
	}
	return b.outlines[family]
}

// isAllOf reports whether a block is the whole of the file that it is named as.
func (c *chooser) isAllOf(block *candidate, n name, file string) bool {
	f := c.file(file)
	if f.latest == nil {
		return block.isNewFile(n, file)
	}
	confidence := hinted
	switch {
	case cue.SaysPart(n.text) && !cue.SaysWhole(n.text):
		confidence = unnamed
	case cue.SaysWhole(n.text):
		confidence = saidWhole
	case n.firm, cue.SaysThisIsTheFile(n.text):
		confidence = firmlyNamed
	}
	mine, old := block.outlineAs(file), c.outline(file, f.reference())
	if confidence == firmlyNamed && f.base == nil && mine.hasHeader && mine.first == old.first && mine.hasExports {
		confidence = saidWhole // the file is new, so no code relies on the earlier version's exports
	}
	return isWhole(mine, old, confidence) && !c.isExcerpt(mine, file)
}

// isNewFile decides whether a path that does not exist yet is the name of a file to create.
func (b *candidate) isNewFile(n name, file string) bool {
	if isBlank(b.content) {
		return n.firm && (path.Base(file) == "__init__.py" || path.Base(file) == ".gitkeep")
	}
	if n.firm || b.isAnnounced() {
		return true
	}
	told := cue.SaysCreate(n.text)
	switch family := familyOf(file); {
	case isProgram(family):
		mine := b.outlineAs(file)
		standsAlone := mine.opensAtTop && (mine.hasHeader || len(mine.defines) > 0 || mine.hasExports)
		return told && mine.opensAtTop || standsAlone && (!cue.SaysExample(n.text) || looksLikeTests(b.content))
	case family == "markdown":
		return told || !cue.SaysExample(n.text)
	case family == "text":
		return told && !cue.SaysExample(n.text)
	}
	return told || b.family == familyOf(file) && !cue.SaysExample(n.text)
}

// isWholeMain reports whether a block's content alone makes it a complete version of the main file.
func (c *chooser) isWholeMain(block *candidate) bool {
	if c.main == "" || !block.languageAllows(c.main) {
		return false
	}
	main, mine := c.file(c.main), block.outlineAs(c.main)
	whole := mine.opensAtTop && mine.hasExports && !looksLikeTests(block.content)
	if old := main.reference(); old != nil && !isBlank(old.text) {
		whole = isWhole(mine, c.outline(c.main, old), unnamed)
	}
	return whole && !c.isExcerpt(mine, c.main)
}

// languageAllows reports whether the language on the fence fits a file.
func (b *candidate) languageAllows(file string) bool {
	return b.family == "" || b.family == familyOf(file) || familyOf(file) == ""
}

// recognise returns the files that a block is a complete version of: the main one, or those much like it.
func (c *chooser) recognise(block *candidate) []string {
	if c.isWholeMain(block) {
		return []string{c.main}
	}
	if strings.Count(block.content, "\n") <= 2 {
		return nil
	}
	return slices.DeleteFunc(c.filesLike(splitLines(block.content)), func(file string) bool {
		mine, old := block.outlineAs(file), c.outline(file, c.file(file).base)
		isClose := mine.keptShare(old) >= mostLines
		if !block.languageAllows(file) && (!isClose || mine.first != old.first) {
			return true // a block that is very like the file only has the wrong language on its fence
		}
		return !isWhole(mine, old, unnamed) || c.main != "" && !isClose
	})
}
