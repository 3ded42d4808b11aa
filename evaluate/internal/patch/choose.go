package patch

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
	case len(c.order) > 0 || c.sawQuotation:
		return refuse(NoPatch, "the reply only repeats the files as they are")
	case c.sawUnnamedCode:
		return refuse(NoPatch, "no block of the reply has a path or is a complete version of a file")
	}
	return refuse(NoPatch, "the reply holds no file and no diff")
}
