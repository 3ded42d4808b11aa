package search

import "slices"

// firstPID is above any that a container hands out, so a dead process's pid is never alive.
const firstPID = 40_000

// surroundings are what a process can look at besides its input. A turn that did not look at one is reused whatever its value.
type surroundings struct {
	now, startedAt int64
	// number counts the processes of a history from 1, and boot counts its power cuts.
	number, boot int32
}

func (s surroundings) only(read Reads) (kept surroundings) {
	if read&ReadClock != 0 {
		kept.now = s.now
	}
	if read&ReadIdentity != 0 {
		kept.number, kept.boot = s.number, s.boot
	}
	if read&ReadUptime != 0 {
		kept.startedAt = s.startedAt
	}
	return kept
}

// node is a process after a sequence of inputs. The program is deterministic, so that stands for all of its memory.
type node struct {
	parent *node
	input  Input
	now    int64
	turn   *Turn
	id     uint32
	// readSets has bit n set if the turn of some child has Reads equal to n.
	readSets uint8
}

type edge struct {
	from  *node
	input Input
	read  surroundings
}

type liveProcess struct {
	Process
	at *node
}

// tree remembers what the program did after each sequence of inputs, and asks a process only for what is missing.
type tree struct {
	launcher Launcher
	// uncached makes the tree remember nothing, so that every modelled process is a real one from its start to its kill.
	uncached bool
	root     *node
	edges    map[edge]*node
	guesses  guesses
	// live holds the running processes, the most recently used last.
	live []liveProcess
	// batch is kept to save allocating.
	batch Batch
	// cost is what asking processes has taken from the search's budget.
	cost, launches int
	nodes          uint32
}

func newTree(launcher Launcher, uncached bool) *tree {
	return &tree{launcher: launcher, uncached: uncached, root: &node{}, edges: map[edge]*node{}, guesses: guesses{}}
}

// known returns the node that follows an input, if it has been asked for before.
func (t *tree) known(from *node, in Input, around surroundings) *node {
	for read := Reads(0); from.readSets>>read != 0; read++ {
		if from.readSets>>read&1 == 0 {
			continue
		}
		if next := t.edges[edge{from, in, around.only(read)}]; next != nil {
			return next
		}
	}
	return nil
}

// ask fills in the turns of a chain of new nodes: the first, and each that follows a right guess.
// If no running process stands at the chain's start, a new one is first sent every input that leads there.
func (t *tree) ask(chain []*node, around surroundings) (err error) {
	var path []*node
	process := t.take(chain[0].parent)
	if process == nil {
		for at := chain[0].parent; at != t.root; at = at.parent {
			path = append(path, at)
		}
		slices.Reverse(path)
		if process, err = t.launch(); err != nil {
			return err
		}
	}
	taken, turn, err := process.Step(t.batchOf(path, chain, around))
	if err == nil && taken <= len(path) {
		err = differs(path[taken-1].turn, turn)
	}
	if err != nil {
		// The process stands at no node of the tree, but close must still kill it.
		t.live = append(t.live, liveProcess{process, &node{}})
		return err
	}
	chain = chain[:taken-len(path)]
	last := chain[len(chain)-1]
	last.turn = turn
	t.cost += costOfMessage
	for _, at := range chain {
		t.remember(at, around)
	}
	if last.turn.end != nil {
		return process.Kill()
	}
	t.live = append(t.live, liveProcess{process, last})
	return nil
}

func (t *tree) remember(at *node, around surroundings) {
	t.nodes++
	at.id, around.now = t.nodes, at.now
	t.cost += costOfTurn + (t.launcher.Size(at.input)+len(at.turn.Text))/bytesPerCost
	if !t.uncached {
		at.parent.readSets |= 1 << at.turn.read
		t.edges[edge{at.parent, at.input, around.only(at.turn.read)}] = at
		t.guesses.learn(at)
	}
}

func (t *tree) launch() (Process, error) {
	if !t.uncached && len(t.live) >= t.launcher.Capacity() {
		if err := t.take(t.live[0].at).Kill(); err != nil {
			return nil, err
		}
	}
	t.launches++
	return t.launcher.Launch()
}

// take removes the running process that stands at a node from the list, or returns nil.
func (t *tree) take(at *node) Process {
	i := slices.IndexFunc(t.live, func(live liveProcess) bool { return live.at == at })
	if i < 0 {
		return nil
	}
	process := t.live[i].Process
	t.live = slices.Delete(t.live, i, i+1)
	return process
}

func (t *tree) batchOf(path, chain []*node, around surroundings) *Batch {
	inputs := t.batch.Inputs[:0]
	for _, at := range slices.Concat(path, chain) {
		inputs = append(inputs, BatchInput{Input: at.input, Now: at.now, Expected: at.turn})
	}
	t.batch = Batch{PID: firstPID + int(around.number), Boot: int(around.boot), StartedAt: around.startedAt, Inputs: inputs, Replayed: len(path)}
	return &t.batch
}

// died kills the real process, unless another history may go on with it.
func (t *tree) died(at *node) error {
	if !t.uncached {
		return nil
	}
	if process := t.take(at); process != nil {
		return process.Kill()
	}
	return nil
}

func (t *tree) close() error {
	for len(t.live) > 0 {
		if err := t.take(t.live[0].at).Kill(); err != nil {
			return err
		}
	}
	return nil
}
