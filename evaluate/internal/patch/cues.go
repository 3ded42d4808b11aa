package patch

// What the prose says about a block. These only ever choose between readings that the content leaves open.
var (
	saysToCreate = pattern(`(?i)(?:^|[,;:.*#] ?|\b(?:then|and|also|so|now|I|we|'ll|'ve|have|will|please|let's) )` +
		`(?:creat(?:e|ed)|add(?:ed)?|sav(?:e|ed)|put|place|write|wrote|replac(?:e|ed)|overwrite)\b|\bnew (?:\w+ )?(?:file|module|test)|\(new\)|\b(?:go(?:es)?|belongs?) in\b`)
	saysSaveIt  = pattern(`(?i)^\W*(?:save|put|place|write) (?:this|that|it|the above)\b(?: \w+){0,2} (?:as|in|to|at)\b`)
	saysExample = pattern(`(?i)\b(?:examples?|usage|output|prints?|run|running|looks? like|e\.g|for instance|imports? it|use it|call it)\b`)
	saysSample  = pattern(`(?i)\b(?:examples?|samples?|looks? like|e\.g|for instance)\b`)
	saysWhole   = pattern(`(?i)\b(?:full|complete|whole|entire|rewritten|overwrite|all of|final version)\b|\breplace (?:the contents of )?\S+\.\S+ with\b`)
	saysThisIs  = pattern(`(?i)\b(?:updated|new|fixed|corrected|revised) \S+\.\w+\W*$`)
	saysPart    = pattern(`(?i)\b(?:add|append|insert|prepend)\b.*\b(?:to|at|in|into|after|before|below|above|this|these|following)\b|` +
		`\b(?:append|snippet|excerpt|partial|continued|additions?|relevant (?:part|section|lines)|changed (?:part|section|lines))\b|\blines? \d`)
	saysAppend     = pattern(`(?i)\b(?:add|append)\b`)
	saysElsewhere  = pattern(`(?i)\b(?:top|start|beginning|before|above|inside|within|under|section|replace|instead)\b`)
	saysEdit       = pattern(`(?i)\b(?:replace|change|update|modify|add|append|insert|swap|should (?:be|read|become)|becomes?)\b`)
	saysCorrection = pattern(`(?i)\b(?:oops|sorry|correction|discard|ignore (?:that|the (?:above|previous))|my mistake|I forgot|continued)\b|\b(?:wait|actually),`)
	saysDiscard    = pattern(`(?i)(?:^|[.,;:!—] ?|please )(?:discard|disregard|ignore|scratch) (?:that|the (?:above|previous))(?: diff| patch| version| draft)?(?:[.,;:!]| and\b)`)
	saysAlso       = pattern(`(?i)\b(?:also|then|finally|one more)\b,? (?:\w+ ){0,2}(?:replace|change|update|add|append|insert)\b`)
	saysUnchanged  = pattern(`(?i)[(–—-] ?(?:(?:this file |file )?(?:is |remains |stays )?(?:unchanged|the same)|same as before|no changes?(?: needed| required)?|for reference)(?: ?\)|\W*$)`)
	saysOptional   = pattern(`(?i)\b(?:alternatively|an alternative|optionally|if you (?:prefer|would rather))\b`)
	saysOld        = pattern(`(?i)\b(?:original|old|buggy|broken|previous|starter)\b|^\W*before\W*$`)
)
