package patch

// confidence is how clearly a reply says that a block is a given file.
type confidence int

const (
	// unnamed has no name, or is said to be a part: only its content can make it the file.
	unnamed confidence = iota
	// hinted has its path in the sentence above.
	hinted
	// firmlyNamed has its path in a label, an info string or its first line.
	firmlyNamed
	// saidWhole is called complete in so many words.
	saidWhole
)

// Shares of the old file's lines that a block keeps.
const (
	mostLines      = 0.6
	nearlyAllLines = 0.85
)

// isWhole reports whether a block is a complete version of an old file, however different.
func isWhole(block, old *outline, sure confidence) bool {
	switch {
	case len(old.lines) == 0:
		return sure != unnamed
	case len(block.lines) == 0:
		return false
	case sure >= firmlyNamed && block.height >= old.height && block.keptShare(old) >= nearlyAllLines:
		return true
	case isProgram(old.family):
		return isWholeProgram(block, old, sure)
	case old.family == "json" && len(old.exports) > 0 && len(block.exports) > 0:
		kept := countShared(block.exports, old.exports)
		return kept == len(old.exports) || sure != unnamed && 2*kept > len(old.exports) || sure == saidWhole || sure == firmlyNamed && kept == 0
	}
	share := block.keptShare(old)
	opensAlike := block.first == old.first
	switch {
	case !block.opensAtTop && old.opensAtTop:
		return false
	case sure == saidWhole:
		return true
	case sure == firmlyNamed:
		return opensAlike || share == 0 || share >= mostLines || 2*block.size >= old.size
	case sure == hinted:
		return share >= mostLines || opensAlike && 2*block.size >= old.size
	}
	return opensAlike && share >= nearlyAllLines
}

func isWholeProgram(block, old *outline, sure confidence) bool {
	if !block.opensAtTop && old.opensAtTop || old.hasExports && !block.hasExports && !block.dropsOnlyExports(old, sure) {
		return false
	}
	named := sure >= firmlyNamed
	fullSized := 5*block.size >= 4*old.size
	keepsHeader := block.hasHeader || !old.hasHeader
	kept := 0
	for name := range block.exports {
		if old.exports[name] && (block.provides(name) || !old.topLevel[name]) {
			kept++
		}
	}
	keepsExports := kept == len(old.exports)
	// A block that uses names it does not declare is a fragment, unless all else says that
	// it is the file: then the missing name is its author's bug, for the tests to find.
	missingOwn, missingImports := block.undeclared(old)
	isClearlyAll := named && fullSized && keepsHeader && (keepsExports || len(block.defines) >= len(old.defines))
	onlyForgotImport := missingOwn == 0 && keepsExports && block.hasHeader
	switch {
	case missingOwn+missingImports > 0 && !isClearlyAll && !onlyForgotImport:
		return false
	case len(old.exports) == 0 && sure == unnamed:
		return keepsHeader && block.keptShare(old) >= nearlyAllLines
	case len(old.exports) == 0:
		return keepsHeader && (named || fullSized || block.keptShare(old) >= mostLines) || sure == saidWhole
	case keepsExports, sure == saidWhole:
		return true
	case kept == 0:
		// Nothing in common: a new design under the old name, unless it is one helper to be added.
		return named && (fullSized || block.hasHeader)
	case len(block.defines) <= 1:
		return false
	}
	// Some exports are gone. They were dropped on purpose if the block still starts as a file does.
	opensAsFile := block.hasHeader || block.first == old.first
	keepsHalf := 2*kept >= len(old.exports)
	return keepsHeader && (fullSized || opensAsFile && (named || keepsHalf) || named && keepsHalf)
}

// dropsOnlyExports recognises a file that is all there, but for the exports that its author forgot.
func (o *outline) dropsOnlyExports(old *outline, sure confidence) bool {
	return sure == saidWhole && o.hasHeader || sure >= firmlyNamed && o.hasHeader && o.size >= old.size &&
		countShared(o.defines, old.exports) == len(old.exports)
}

// provides reports whether a name needs no declaration from elsewhere: the code declares it, or never uses it.
func (o *outline) provides(name string) bool {
	return o.topLevel[name] || o.binds[name] || !o.uses[name]
}

// undeclared counts the old file's names that a block uses and does not declare.
func (o *outline) undeclared(old *outline) (own, imported int) {
	for name := range o.uses {
		switch {
		case !old.topLevel[name] || o.provides(name):
		case old.defines[name]:
			own++
		case !runtimeNames()[name]:
			imported++
		}
	}
	return own, imported
}

// runtimeNames are globals that a file may import or not, as it likes.
var runtimeNames = wordSet("setTimeout setInterval setImmediate clearTimeout process Buffer URL performance crypto fetch console type")

func countShared(few, many map[string]bool) int {
	shared := 0
	for key := range few {
		if many[key] {
			shared++
		}
	}
	return shared
}

// keptShare is the share of the old file's distinct lines that a block still has.
func (o *outline) keptShare(old *outline) float64 {
	return float64(countShared(o.lines, old.lines)) / float64(max(len(old.lines), 1))
}

// resembles reports whether a block is some version or part of the old file.
func (o *outline) resembles(old *outline) bool {
	return countShared(o.exports, old.exports) > 0 || o.redefines(old) || 2*countShared(o.lines, old.lines) > len(o.lines)
}

// redefines reports whether a block has its own version of something that the old file offers.
func (o *outline) redefines(old *outline) bool {
	return countShared(o.defines, old.exports) > 0
}

// imports reports whether a block takes in what the old file offers, as a usage example does.
func (o *outline) imports(old *outline) bool {
	return !o.hasExports && countShared(o.topLevel, old.exports) > countShared(o.defines, old.exports)
}
