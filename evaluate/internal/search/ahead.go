package search

import (
	"cmp"
	"errors"
	"hash/maphash"
)

// maxAhead is how many inputs one message may bring on the strength of guesses.
const maxAhead = 24

// guesses holds the turn that last followed an input, by a hash of that input and of the process's latest requests.
type guesses map[uint64]*Turn

// contextsOf returns a node's keys in guesses, each of which looks further back than the one before.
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

// best goes by the longest past that has been seen before.
func (g guesses) best(at *node) *Turn {
	keys := contextsOf(at)
	return cmp.Or(g[keys[2]], g[keys[1]], g[keys[0]])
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
	p.ahead, next.turn = append(p.ahead, next), p.tree.guesses.best(next)
	p.over = next.turn == nil || next.turn.end != nil || len(p.ahead) == maxAhead
}
