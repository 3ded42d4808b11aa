package search

import "errors"

// Launcher starts processes of the program.
type Launcher interface {
	Launch() (Process, error)
	// Capacity is how many may be alive at once.
	Capacity() int
	// Size is how many bytes an input takes to send. The search's budget pays for them.
	Size(Input) int
}

// Process is a running program.
type Process interface {
	// Step gives the process a batch's inputs in order, until one is followed by another turn than was expected.
	// It returns how many inputs the process took, and the turn that followed the last of those.
	Step(*Batch) (taken int, last *Turn, err error)
	Kill() error
}

// InputKind says what an input holds.
type InputKind uint8

// The comments say what is in Input.JSON.
const (
	EmptyReply   InputKind = iota // nothing
	ValueReply                    // what the call returns
	ErrorReply                    // the fields of the error that the call rejects with
	Format1Reply                  // an object with the value or the error, and what the call does to the process's own clock
	StartInput                    // an object with what the packet's driver is told
	TimersInput                   // the ids of the timers that have fired
	SignalInput                   // the signal's name
)

// Input is one thing that a process is told.
type Input struct {
	Kind InputKind
	// ID is that of the request which a reply answers.
	ID   int
	JSON string
}

// Batch holds several inputs for one process, since each round trip to a container is slow.
type Batch struct {
	PID int
	// Boot counts the power cuts so far.
	Boot      int
	StartedAt int64
	Inputs    []BatchInput
	// Replayed counts the first inputs, which bring a new process to where an earlier one stood.
	// The turns expected after those were seen before. The rest are guesses.
	Replayed int
}

// BatchInput is an input with its time and the turn that should follow it. The last of a batch needs no such turn.
type BatchInput struct {
	Input
	Now      int64
	Expected *Turn
}

// Halt says that the program broke a limit or a rule of the container, which ends its grading.
type Halt struct{ Cause string }

func (h *Halt) Error() string { return "the program " + h.Cause }

// Unrepeatable says that the program did something else when it was given the same inputs again.
type Unrepeatable struct{ Why string }

func (u *Unrepeatable) Error() string { return u.Why }

// Unloadable says that the first process ended before the program's code was loaded.
type Unloadable struct{ End End }

func (u *Unloadable) Error() string {
	return "the program did not load; it " + u.End.How + ": " + u.End.Detail
}

// ErrSpent ends a search that has used up its budget. A Process may return it too.
var ErrSpent = errors.New("the search's budget is spent")

// ErrForged is for a turn that no ordinary program can take, so that the program must have made it up.
var ErrForged = &Halt{Cause: "wrote to its channel to the harness"}
