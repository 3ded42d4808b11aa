package search

import (
	"cmp"
	"errors"
	"hash/maphash"
)

// maxAhead is the most inputs in one batch that rest on guesses at what the process will do.
const maxAhead = 24

// guesses predicts a process's next turn: it holds the turn that last followed the same input after the same recent requests.
type guesses map[uint64]*Turn

// contextsOf returns a node's keys in guesses. They hash its input with the last request of the 1, 3 and 8 turns before it.
func contextsOf(at *node) (keys [3]uint64) {
	key, before := maphash.Comparable(hashSeed, at.input), at.parent
	for i, further := range [...]int{1, 2, 5} {
		for ; further > 0 && before.turn != nil; further, before = further-1, before.parent {
			if requests := before.turn.requests; len(requests) > 0 {
				key = maphash.Comparable(hashSeed, [2]uint64{key, requests[len(requests)-1].hash})
			}
		}
		keys[i] = key
	}
	return keys
}

func (g guesses) learn(at *node) {
	for _, key := range contextsOf(at) {
		g[key] = at.turn
	}
}

// best returns the guess whose key looks furthest back, or nil if there is none.
func (g guesses) best(at *node) *Turn {
	keys := contextsOf(at)
	return cmp.Or(g[keys[2]], g[keys[1]], g[keys[0]])
}

// lookAhead returns a chain of new nodes that starts with next, so that one round trip can ask for several turns.
// A process mostly does what it did in other histories. So a copy of the world plays on with guessed turns, to learn
// the inputs that would follow. The real process takes each input only if the guess before it was right.
func (p *player) lookAhead(process int, next *node) []*node {
	if p.tree.uncached || p.Scenario.Format1 != nil {
		return []*node{next}
	}
	future := &player{World: p.clone(), tree: p.tree, referee: p.referee}
	if future.guess(next); !future.over {
		future.reach(process, next)
	}
	for limit := p.steps + 8*maxAhead; !future.over && future.steps < limit; {
		future.move(future.next())
	}
	// A guessed turn can break a limit that the real one would not, so that is ignored. A referee's error is real either way.
	if _, halted := errors.AsType[*Halt](future.err); !halted {
		p.fail(future.err)
	}
	return future.ahead
}

// guess gives a new node its likeliest turn. Looking ahead ends if there is no guess, or if the node is another process's.
func (p *player) guess(next *node) {
	if p.ahead != nil && next.parent != p.ahead[len(p.ahead)-1] {
		p.over = true
		return
	}
	p.ahead, next.turn = append(p.ahead, next), p.tree.guesses.best(next)
	p.over = next.turn == nil || next.turn.end != nil || len(p.ahead) == maxAhead
}
