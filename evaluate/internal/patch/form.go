package patch

import (
	"slices"
	"strings"
)

// The forms that Result.Forms names.
const (
	formWholeFile     = "whole_file"
	formUnifiedDiff   = "unified_diff"
	formSearchReplace = "search_replace"
	formBeginPatch    = "begin_patch"
	formHeredoc       = "heredoc"
	formJSON          = "json"
)

// formReaders recognise the forms that have a syntax of their own. A fenced block in none of them may be a whole file.
func (s *scanner) formReaders() []reader {
	return []reader{s.readEnvelope, s.readSearchReplace, s.readDiff, s.readHeredoc, s.readBareJSON}
}

// command matches the start of a shell command, for a fence with no language.
var command = pattern(`^(?:\$|npm|npx|pnpm|yarn|node|python3?|pytest|pip|go|cargo|git|cd|curl) [\w./-]`)

// readBody names the form of a fenced block: edits in a syntax of their own, JSON, or else perhaps a whole file.
func (s *scanner) readBody(e *edit, body []string) error {
	if mayHoldEdits(e, body) {
		if found, err := s.scanInside(body, e.names); found || err != nil {
			return err
		}
		if e.family == "diff" && s.readMarkedLines(e, body) {
			return nil
		}
	}
	named := len(e.names) > 0 && e.names[0].firm && familyOf(e.names[0].path) == "json"
	if !named && s.readJSON(joinLines(body)) {
		return nil
	}
	if e.family == "" && command().MatchString(lineAt(body, 0)) && (len(e.names) == 0 || isProgram(familyOf(e.names[0].path))) {
		e.family = "shell"
	}
	// A name that this block cannot take, or a block that holds only a path, may name the next block.
	given := e.names
	if len(body) == 1 && isPath(body[0], s.exists) && len(given) == 0 {
		given = []name{{path: body[0]}}
	}
	if e.names = agreeingNames(e.names, e.family); len(e.names) == 0 && len(given) > 0 && (given[0].firm || given[0].text == "") {
		s.spareNames = []name{{path: given[0].path, text: given[0].text}}
	}
	if isProgram(e.family) || len(e.names) > 0 && isProgram(familyOf(e.names[0].path)) {
		body = withoutSecondFence(e, body)
	}
	s.addFiles(e, body)
	return nil
}

// mayHoldEdits reports whether a block's body is to be read as edits before it is read as a file.
func mayHoldEdits(e *edit, body []string) bool {
	if len(e.names) == 0 || !e.names[0].firm {
		isVague := slices.Contains([]string{"", "text", "diff", "shell", "markup"}, e.family)
		isDocument := e.isMarkdown() || e.family == "" && e.isAnnounced() && familyOf(e.names[0].path) == ""
		return startsWithEdits(body) || startsWithHeredoc(body) || startsWithCall(body) && !isDocument || isVague && !isDocument
	}
	family := familyOf(e.names[0].path)
	isScript := family == "shell" || family == ""
	return family != "diff" && (startsWithEdits(body) || e.family == "diff" || !isScript && (e.family == "shell" || startsWithHeredoc(body)))
}

// startsWithEdits reports whether a body opens with a patch. A line with the path may come first.
func startsWithEdits(body []string) bool {
	body = trimBlankLines(body)
	for i := range min(len(body), 3) {
		if i == 2 && !isBlank(body[1]) {
			break
		}
		if isSearchMarker(body[i]) || isEnvelopeStart(body[i]) || startsFileDiff(body, i) || i == 0 && isHunkStart(body, i) {
			return true
		}
	}
	return false
}

func startsWithHeredoc(body []string) bool {
	doc, ok := openingHeredoc(lineAt(body, 0))
	return ok && doc.path != "" && strings.HasPrefix(body[0], "cat ")
}

// readWrapped handles what is given as a file's content but is really a patch, or the file in a fence.
// It reports whether it was either.
func (s *scanner) readWrapped(file string, body []string) (bool, error) {
	family := familyOf(file)
	f, fenced := openingFence(lineAt(trimBlankLines(body), 0))
	isWrapped := startsWithEdits(body) && family != "diff" ||
		fenced && f.lead == "" && (family != "markdown" || f.family() == "markdown")
	if !isWrapped {
		return false, nil
	}
	return s.scanInside(body, []name{{path: file, firm: true}})
}

// headerless starts an edit whose file can only be named by the text around it.
func (s *scanner) headerless(form string) *edit {
	e := &edit{action: modify, form: form, path: s.tagPath, intro: s.introduction(s.at)}
	e.names = append(s.namesAbove(s.at), s.inherited...)
	return e
}
