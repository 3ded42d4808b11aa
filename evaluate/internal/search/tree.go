package search

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// firstPID is above any that a container hands out, so a dead process's pid is never alive.
const firstPID = 40_000

// surroundings are the inputs that count only for a process that reads them.
type surroundings struct {
	now, startedAt int64
	// life numbers the processes of a history from 1, and boot counts its power cuts.
	life, boot int32
}

func (s surroundings) only(read reads) (kept surroundings) {
	if read&readClock != 0 {
		kept.now = s.now
	}
	if read&readIdentity != 0 {
		kept.life, kept.boot = s.life, s.boot
	}
	if read&readUptime != 0 {
		kept.startedAt = s.startedAt
	}
	return kept
}

// input is what a process is told next. Its body is the fields of a JSON object.
type input struct {
	id   int
	body string
}

// node is a process after some inputs. It stands for all of that process's memory.
type node struct {
	parent *node
	input  input
	now    int64
	turn   *turn
	id     uint32
	// readSets has a bit for each set of surroundings that a child has read.
	readSets uint8
}

type edge struct {
	from  *node
	input input
	read  surroundings
}

type liveProcess struct {
	Process
	at *node
}

// tree remembers what the program did after each sequence of inputs, and asks a process only for what is missing.
type tree struct {
	launcher Launcher
	seed     int64
	// forgets makes every modelled process a real one, from its start to its kill.
	forgets bool
	root    *node
	edges   map[edge]*node
	turns   map[string]*turn
	guesses guesses
	// live is in order of use, the latest last.
	live    []liveProcess
	message []byte
	// cost counts what was asked for, in steps of the search.
	cost, launches int
	nodes          uint32
}

func newTree(launcher Launcher, seed int64, forgets bool) *tree {
	return &tree{launcher: launcher, seed: seed, forgets: forgets, root: &node{}, edges: map[edge]*node{}, turns: map[string]*turn{}, guesses: guesses{}}
}

// known returns the node that follows an input, if it has been asked for before.
func (t *tree) known(from *node, in input, around surroundings) *node {
	for read := reads(0); from.readSets>>read != 0; read++ {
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
	answer, err := process.Step(t.encode(path, chain, around), len(path)+len(chain))
	if err == nil {
		chain, err = t.decode(answer, path, chain)
	}
	if err != nil {
		t.live = append(t.live, liveProcess{process, &node{}})
		return err
	}
	t.cost += costOfMessage
	for _, at := range chain {
		t.remember(at, around)
	}
	last := chain[len(chain)-1]
	if last.turn.end != nil {
		return process.Kill()
	}
	t.live = append(t.live, liveProcess{process, last})
	return nil
}

func (t *tree) remember(at *node, around surroundings) {
	t.nodes++
	at.id, around.now = t.nodes, at.now
	t.cost += costOfTurn + (len(at.input.body)+len(at.turn.text))/bytesPerCost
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

func (t *tree) encode(path, chain []*node, around surroundings) []byte {
	text := fmt.Appendf(t.message[:0], `{"pid":%d,"boot":%d,"seed":%d,"startedAt":%d,"inputs":[`, firstPID+around.life, around.boot, int32(t.seed), around.startedAt)
	for i, at := range slices.Concat(path, chain) {
		text = strconv.AppendInt(append(text, `{"now":`...), at.now, 10)
		if at.input.id != 0 {
			text = strconv.AppendInt(append(text, `,"id":`...), int64(at.input.id), 10)
		}
		if at.input.body != "" {
			text = append(append(text, ','), at.input.body...)
		}
		if guess := at.parent.turn; i > len(path) {
			if guess.quoted == "" {
				quoted, _ := json.Marshal(guess.text)
				guess.quoted = string(quoted)
			}
			text = append(append(text, `,"after":`...), guess.quoted...)
		}
		text = append(text, "},"...)
	}
	t.message = append(text[:len(text)-1], "]}"...)
	return t.message
}

// decode reads an answer, in which the path's turns must be what they were before. It returns the part of the chain that was answered.
func (t *tree) decode(answer []byte, path, chain []*node) (_ []*node, err error) {
	if len(answer) < 2 || answer[0] != '[' || answer[len(answer)-1] != ']' {
		return nil, errNonsense
	}
	rest := answer[1 : len(answer)-1]
	skip := func(at *node) bool {
		known := at.turn.text
		if len(rest) <= len(known) || string(rest[:len(known)]) != known || rest[len(known)] != ',' {
			return false
		}
		rest = rest[len(known)+1:]
		return true
	}
	for _, at := range path {
		if !skip(at) {
			return nil, differs(at.turn, gjson.Get("["+string(rest)+"]", "0").Raw)
		}
	}
	right := 0
	for right < len(chain)-1 && skip(chain[right]) {
		right++
	}
	last := chain[right]
	if last.turn = t.turns[string(rest)]; last.turn == nil {
		if last.turn, err = parseTurn(string(rest)); err != nil {
			return nil, err
		}
		t.turns[last.turn.text] = last.turn
	}
	return chain[:right+1], nil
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
