package patch

import (
	"strings"

	"killpoint/evaluate/internal/patch/cue"
)

// judgeFragments refuses a reply if a fragment was meant as an edit, since leaving it out would apply half a patch.
// Other fragments explain the patch, and stay in the note.
func (w *workspace) judgeFragments() error {
	final := map[string]*version{}
	for _, part := range w.fragments {
		f := w.file(part.file)
		if f.latest == nil || !w.isMeantAsEdit(part, f) {
			continue
		}
		if final[part.file] == nil {
			final[part.file] = &version{text: f.latest.current()}
		}
		if w.quotes(part.edit.content, f.base, final[part.file]) {
			w.quoted = true
			continue
		}
		if w.budget.exhausted() {
			return refuse(TooLarge, "the reply has too many blocks to compare with its files")
		}
		if w.canAppend(part, f) {
			part.edit.inNote = false
			part.edit.repairs.add(repairAppended)
			w.extend(part.edit, part.file, "\n"+part.edit.content)
			continue
		}
		if marker := w.findElision(part.file, part.edit.content, f.reference()); marker != "" {
			return refuse(Ambiguous, "in %q, %q stands in for code that is left out", part.file, marker)
		}
		return refuse(Ambiguous, "the block that starts %q is only part of %q, and nothing says where it goes",
			excerpt(lineAt(trimBlankLines(splitLines(part.edit.content)), 0)), part.file)
	}
	return nil
}

func (w *workspace) isMeantAsEdit(part fragment, f *file) bool {
	e := part.edit
	said := lastSentence(e.intro)
	switch {
	case isBlank(e.content):
		return false
	case f.rewritten && !part.late:
		return false
	case f.rewritten:
		isSubstantial := part.name.firm && 2*len(e.content) > len(f.latest.text)
		return isSubstantial || cue.SaysCorrection(e.intro) || cue.SaysFurtherEdit(said)
	case part.guessed:
		return !f.edited && !cue.SaysExample(said) && (len(w.order) == 0 || !cue.SaysOld(said))
	case part.name.firm:
		return !cue.SaysOld(part.name.text)
	case cue.SaysEdit(said):
		return !cue.SaysExample(said)
	}
	return !f.edited && f.base != nil && outlineOf(part.file, e.content).redefines(w.outline(part.file, f.base)) &&
		(len(w.order) == 0 || part.file == w.main)
}

// canAppend allows "add this to FILE" where the end of the file is the only sensible place.
func (w *workspace) canAppend(part fragment, f *file) bool {
	said := part.name.text
	if !cue.SaysAppend(said) || cue.SaysNotAtTheEnd(said) || w.findElision(part.file, part.edit.content, f.reference()) != "" {
		return false
	}
	if !isProgram(familyOf(part.file)) {
		return familyOf(part.file) == "markdown" || strings.HasSuffix(part.file, "ignore")
	}
	mine, old := outlineOf(part.file, part.edit.content), w.outline(part.file, f.latest)
	for name := range mine.topLevel {
		if old.topLevel[name] {
			return false
		}
	}
	return mine.opensAtTop && looksLikeTests(part.edit.content) && looksLikeTests(f.latest.text)
}
