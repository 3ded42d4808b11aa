package patch

// action is what an edit does to its file.
type action int

const (
	// undecided is a block that may be a file, a quotation, a fragment or an example.
	undecided action = iota
	// replace writes a block that was found to be a whole file.
	replace
	// overwrite writes content that its form says is a whole file, as a heredoc does.
	overwrite
	// create writes a file that is not expected to exist.
	create
	// extend adds content at a file's end.
	extend
	// modify applies hunks, after any move.
	modify
	remove
)

// edit is one thing that a reply says about one file, in whatever form.
type edit struct {
	action action
	form   string
	// path is empty when the edit has no header; names then holds what the text around it suggests.
	path  string
	names []name
	// from is the file that path is moved from or, with copied set, copied from.
	from   string
	copied bool
	// headersDiffer marks a move that only the --- and +++ lines imply.
	headersDiffer bool
	// continued marks content that the next edit appends to.
	continued bool
	// link marks a diff whose mode is that of a symbolic link or a submodule.
	link    bool
	content string
	hunks   []*hunk
	// sketch marks a diff without file headers, which may only illustrate another edit.
	sketch bool
	// family is the kind of language on the fence, and intro the prose that leads to the block.
	family string
	intro  string
	// start and end bound the reply's lines that hold the edit; inNote leaves them in the note.
	start, end int
	inNote     bool
	// note is prose that the edit carried inside it, as JSON can.
	note    string
	repairs repairs
	// refusal was met while reading the edit, and is reported when the edit's turn comes.
	refusal error
}
