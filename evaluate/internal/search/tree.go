package search

import "slices"

// firstPID is above any that a container hands out, so a dead process's pid is never alive.
const firstPID = 40_000

// surroundings are the inputs that count only for a process that reads them.
type surroundings struct {
	now, startedAt int64
	// life numbers the processes of a history from 1, and boot counts its power cuts.
	life, boot int32
}

func (s surroundings) only(read Reads) (kept surroundings) {
	if read&ReadClock != 0 {
		kept.now = s.now
	}
	if read&ReadIdentity != 0 {
		kept.life, kept.boot = s.life, s.boot
	}
	if read&ReadUptime != 0 {
		kept.startedAt = s.startedAt
	}
	return kept
}

// node is a process after some inputs. It stands for all of that process's memory.
type node struct {
	parent *node
	input  Input
	now    int64
	turn   *Turn
	id     uint32
	// readSets has a bit for each set of surroundings that a child has read.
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
	// forgets makes every modelled process a real one, from its start to its kill.
	forgets bool
	root    *node
	edges   map[edge]*node
	guesses guesses
	// live is in order of use, the latest last.
	live []liveProcess
	// batch is kept to save allocating.
	batch Batch
	// cost counts what was asked for, in steps of the search.
	cost, launches int
	nodes          uint32
}

func newTree(launcher Launcher, forgets bool) *tree {
	return &tree{launcher: launcher, forgets: forgets, root: &node{}, edges: map[edge]*node{}, guesses: guesses{}}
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
// If no process stands at its start, a new one is sent the whole path.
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
	if !t.forgets {
		at.parent.readSets |= 1 << at.turn.read
		t.edges[edge{at.parent, at.input, around.only(at.turn.read)}] = at
		t.guesses.learn(at)
	}
}

func (t *tree) launch() (Process, error) {
	if !t.forgets && len(t.live) >= t.launcher.Capacity() {
		if err := t.take(t.live[0].at).Kill(); err != nil {
			return nil, err
		}
	}
	t.launches++
	return t.launcher.Launch()
}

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
	t.batch = Batch{PID: firstPID + int(around.life), Boot: int(around.boot), StartedAt: around.startedAt, Inputs: inputs, Replayed: len(path)}
	return &t.batch
}

// died kills the real process, unless another history may go on with it.
func (t *tree) died(at *node) error {
	if !t.forgets {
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
