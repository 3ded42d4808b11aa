package patch

import (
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

// partOfMain recognises an unnamed block that rewrites some of the main file's functions.
func (c *chooser) partOfMain(block *candidate) *fragment {
	if c.main == "" || block.family != "" && block.family != familyOf(c.main) {
		return nil
	}
	main := c.file(c.main)
	if main.base == nil || !block.outlineAs(c.main).redefines(c.outline(c.main, main.base)) || looksLikeTests(block.content) {
		return nil
	}
	return &fragment{edit: block.edit, file: c.main, late: main.rewritten, guessed: true}
}

// settleFragment refuses a reply if a fragment was meant as an edit and cannot be appended, since leaving it out
// would apply half a patch. Any other fragment explains the patch, and stays in the note.
func (c *chooser) settleFragment(part fragment) error {
	f, e := c.file(part.file), part.edit
	if f.latest == nil || !c.isMeantAsEdit(part, f) {
		return nil
	}
	if c.quotes(e.content, f.base, c.finalVersion(part.file)) {
		c.sawQuotation = true
		return nil
	}
	if c.budget.check() != nil {
		return refuse(TooLarge, "the reply has too many blocks to compare with its files")
	}
	if c.canAppend(part, f) {
		e.action, e.path, e.content, e.inNote = extend, part.file, "\n"+e.content, false
		e.repairs.add(repairAppended)
		return nil
	}
	if marker := c.findElision(part.file, e.content, f.reference()); marker != "" {
		return refuse(Ambiguous, "in %q, %q stands in for code that is left out", part.file, marker)
	}
	return refuse(Ambiguous, "the block that starts %q is only part of %q, and nothing says where it goes",
		excerpt(lineAt(trimBlankLines(splitLines(e.content)), 0)), part.file)
}

func (c *chooser) finalVersion(file string) *version {
	if c.final[file] == nil {
		c.final[file] = &version{text: c.file(file).latest.current()}
	}
	return c.final[file]
}

// isMeantAsEdit tells a fragment that its author wants applied from one that only explains the patch.
func (c *chooser) isMeantAsEdit(part fragment, f *file) bool {
	e := part.edit
	said := lastSentence(e.intro)
	switch {
	case isBlank(e.content):
		return false
	case f.rewritten && !part.late:
		return false // the whole file came afterwards
	case f.rewritten:
		isSubstantial := part.name.firm && 2*len(e.content) > len(f.latest.text)
		return isSubstantial || cue.SaysCorrection(e.intro) || cue.SaysFurtherEdit(said)
	case part.guessed:
		return !f.edited && !cue.SaysExample(said) && (len(c.order) == 0 || !cue.SaysOld(said))
	case part.name.firm:
		return !cue.SaysOld(part.name.text)
	case e.isAnnounced():
		return true
	case cue.SaysEdit(said):
		return !cue.SaysExample(said)
	}
	return !f.edited && f.base != nil && outlineOf(part.file, e.content).redefines(c.outline(part.file, f.base)) &&
		(len(c.order) == 0 || part.file == c.main)
}

// canAppend allows "add this to FILE" where the end of the file is the only sensible place.
func (c *chooser) canAppend(part fragment, f *file) bool {
	said := part.name.text
	if !cue.SaysAppend(said) || cue.SaysNotAtTheEnd(said) || c.findElision(part.file, part.edit.content, f.reference()) != "" {
		return false
	}
	if !isProgram(familyOf(part.file)) {
		return familyOf(part.file) == "markdown" || strings.HasSuffix(part.file, "ignore")
	}
	mine, old := outlineOf(part.file, part.edit.content), c.outline(part.file, f.latest)
	return mine.opensAtTop && countShared(mine.topLevel, old.topLevel) == 0 && looksLikeTests(part.edit.content) && looksLikeTests(f.latest.text)
}
