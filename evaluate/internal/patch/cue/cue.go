// Package cue holds all the English that the reply reader understands: what the prose says about a
// block, and what a comment says about code that is not shown. A cue never places an edit. It only
// chooses between readings that the content of a reply leaves open.
package cue

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// matcher returns a test for an expression, ignoring case. It compiles on first use, because the
// binary starts anew for each verdict and most starts read no reply.
func matcher(expression string) func(text string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + expression) })
	return func(text string) bool { return compiled().MatchString(text) }
}

// Which file a block is.
var (
	// SaysCreate matches "Create src/a.js" and "This goes in src/a.js".
	SaysCreate = matcher(`(?:^|[,;:.*#] ?|\b(?:then|and|also|so|now|I|we|'ll|'ve|have|will|please|let's) )` +
		`(?:creat(?:e|ed)|add(?:ed)?|sav(?:e|ed)|put|place|write|wrote|replac(?:e|ed)|overwrite)\b|` +
		`\bnew (?:\w+ )?(?:file|module|test)|\(new\)|\b(?:go(?:es)?|belongs?) in\b`)
	// SaysNewFile matches "Create .ci/run" and "Save this as .ci/run", but not "Add this to .ci/run".
	SaysNewFile = matcher(`\b(?:creat(?:e|ed)|sav(?:e|ed) \w+ as|new (?:\w+ )?(?:file|script))\b|\(new\)`)
	// SaysFile matches "the file Caddyfile" and "Caddyfile (new)".
	SaysFile = matcher(`\bfile(?:name|path)?\b|\(new\)`)
	// SaysFileIs matches "File: run".
	SaysFileIs = matcher(`\bfile(?:name|path)?\**:\** *[^\s*]|\(new(?: file)?\)`)
	// SaysSaveAs matches "Save this as src/a.js", under a block.
	SaysSaveAs = matcher(`^\W*(?:save|put|place|write) (?:this|that|it|the above)\b(?: \w+){0,2} (?:as|in|to|at)\b`)
	// SaysHereIsAll matches "Here is the complete go.mod:", which speaks of nothing but the file below it.
	SaysHereIsAll = matcher(`\b(?:here is|here['’]s|below is) the (?:full|complete|whole|entire) (?:updated |new )?\S+:$`)
	// SaysThisIsTheFile matches "Here is the updated src/a.js:".
	SaysThisIsTheFile = matcher(`\b(?:updated|new|fixed|corrected|revised) \S+\.\w+\W*$`)
)

// Whether a block is all of its file.
var (
	// SaysWhole matches "The complete src/a.js".
	SaysWhole = matcher(`\b(?:full|complete|whole|entire|rewritten|overwrite|all of|final version)\b|` +
		`\breplace (?:the contents of )?\S+\.\S+ with\b`)
	// SaysPart matches "Add this to src/a.js" and "src/a.js (excerpt)".
	SaysPart = matcher(`\b(?:add|insert|prepend)\b.*\b(?:to|at|in|into|after|before|below|above|this|these|following)\b|` +
		`\b(?:append|snippet|excerpt|partial|continued|additions?|relevant (?:part|section|lines)|changed (?:part|section|lines))\b|\blines? \d`)
	// SaysAppend matches "Add this".
	SaysAppend = matcher(`\b(?:add|append)\b`)
	// SaysNotAtTheEnd matches "at the top" and "inside the class".
	SaysNotAtTheEnd = matcher(`\b(?:top|start|beginning|before|above|inside|within|under|section|replace|instead)\b`)
)

// Whether a block is an edit, or is only shown.
var (
	// SaysEdit matches "Change it to" and "It should read".
	SaysEdit = matcher(`\b(?:replace|change|update|modify|add|append|insert|swap|should (?:be|read|become)|becomes?)\b`)
	// SaysExample matches "For example", "Call it so" and "Running it prints".
	SaysExample = matcher(`\b(?:examples?|usage|output|prints?|run|running|looks? like|e\.g|for instance|imports? it|use it|call it)\b`)
	// SaysSampleData matches "A message looks like".
	SaysSampleData = matcher(`\b(?:examples?|samples?|looks? like|e\.g|for instance)\b`)
	// SaysOld matches "The original code" and the heading "Before".
	SaysOld = matcher(`\b(?:original|old|buggy|broken|previous|starter)\b|^\W*before\W*$`)
	// SaysUnchanged matches a remark such as "src/a.js (no changes)".
	SaysUnchanged = matcher(`[(–—-] ?(?:(?:this file |file )?(?:is |remains |stays )?(?:unchanged|the same)|` +
		`same as before|no changes?(?: needed| required)?|for reference)(?: ?\)|\W*$)`)
)

// How a block stands to an earlier version.
var (
	// SaysCorrection matches "Sorry, I forgot" and "Wait,".
	SaysCorrection = matcher(`\b(?:oops|sorry|correction|discard|ignore (?:that|the (?:above|previous))|my mistake|I forgot|continued)\b|` +
		`\b(?:wait|actually),`)
	// SaysDiscard matches "Discard that diff."
	SaysDiscard = matcher(`(?:^|[.,;:!—] ?|please )(?:discard|disregard|ignore|scratch) (?:that|the (?:above|previous))` +
		`(?: diff| patch| version| draft)?(?:[.,;:!]| and\b)`)
	// SaysFurtherEdit matches "Also change".
	SaysFurtherEdit = matcher(`\b(?:also|then|finally|one more)\b,? (?:\w+ ){0,2}(?:replace|change|update|add|append|insert)\b`)
	// SaysOptional matches "Alternatively" and "If you prefer".
	SaysOptional = matcher(`\b(?:alternatively|an alternative|optionally|if you (?:prefer|would rather))\b`)
)

var labelWords = strings.Fields(`file filename filepath path name new updated update modified modify changed fixed corrected revised
	create created edit replace replacement rewritten final full complete whole version the of for step part code source contents content`)

// IsLabelWord reports whether a word may stand beside the path in a label, as in "Updated file: src/a.js".
func IsLabelWord(word string) bool { return slices.Contains(labelWords, strings.ToLower(word)) }
