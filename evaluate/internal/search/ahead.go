package search

import "errors"

// maxAhead is how many inputs one message may bring on the strength of guesses.
const maxAhead = 24

// guessKey is what a guess at a turn goes by: the process's latest request, and its input.
type guessKey struct {
	request uint64
	input   input
}

func contextOf(at *node) guessKey {
	key := guessKey{input: at.input}
	if before := at.parent.turn; before != nil && len(before.requests) > 0 {
		key.request = before.requests[len(before.requests)-1].hash
	}
	return key
}

// lookAhead returns a chain of new nodes that starts with next. A message costs far more than a turn, and a process
// mostly does what it did in other histories. So a copy of the world plays on with guessed turns, to learn the inputs
// that would follow. The process takes each only if the guess before it was right.
func (p *player) lookAhead(process int, next *node) []*node {
	if p.tree.forgets || p.Scenario.Legacy != nil {
		return []*node{next}
	}
	future := &player{World: p.clone(), tree: p.tree, referee: p.referee}
	if future.guess(next); !future.over {
		future.reach(process, next)
	}
	for limit := p.steps + 8*maxAhead; !future.over && future.steps < limit; {
		future.move(future.next())
	}
	// A guess can break a limit that the program would not. A referee must take any call.
	if _, halted := errors.AsType[*Halt](future.err); !halted {
		p.fail(future.err)
	}
	return future.ahead
}

// guess gives a new node the turn that followed last time. Where there is none, or it is another process's, looking ahead ends.
func (p *player) guess(next *node) {
	if p.ahead != nil && next.parent != p.ahead[len(p.ahead)-1] {
		p.over = true
		return
	}
	p.ahead, next.turn = append(p.ahead, next), p.tree.guesses[contextOf(next)]
	p.over = next.turn == nil || next.turn.end != nil || len(p.ahead) == maxAhead
}
