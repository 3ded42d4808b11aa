package pipeline

import "killpoint/results"

// InOrder passes verdicts on in the order of their attempts, whichever is graded first.
type InOrder struct {
	// due holds the attempts whose turn has not passed.
	due     []results.Attempt
	waiting map[string]Result
	emit    func(Result)
}

// NewInOrder returns an InOrder that passes the verdicts of attempts to emit.
func NewInOrder(attempts []results.Attempt, emit func(Result)) *InOrder {
	return &InOrder{due: attempts, waiting: map[string]Result{}, emit: emit}
}

// Add holds a verdict back until those of all earlier attempts have come.
func (o *InOrder) Add(result Result) {
	o.waiting[result.Attempt.ID] = result
	for len(o.due) > 0 && o.release(o.due[0].ID) {
		o.due = o.due[1:]
	}
}

// Flush passes on the verdicts that still wait behind an attempt which got none.
func (o *InOrder) Flush() {
	for _, attempt := range o.due {
		o.release(attempt.ID)
	}
}

func (o *InOrder) release(attempt string) bool {
	result, found := o.waiting[attempt]
	if found {
		delete(o.waiting, attempt)
		o.emit(result)
	}
	return found
}
