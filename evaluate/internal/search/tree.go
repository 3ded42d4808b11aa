package search

import (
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
	// live is in order of use, the latest last.
	live    []liveProcess
	message []byte
	// cost counts what was asked for, in steps of the search.
	cost, launches int
	nodes          uint32
}

func newTree(launcher Launcher, seed int64, forgets bool) *tree {
	return &tree{launcher: launcher, seed: seed, forgets: forgets, root: &node{}, edges: map[edge]*node{}, turns: map[string]*turn{}}
}

func (t *tree) step(from *node, in input, around surroundings) (*node, error) {
	for read := reads(0); from.readSets>>read != 0; read++ {
		if from.readSets>>read&1 == 0 {
			continue
		}
		if known := t.edges[edge{from, in, around.only(read)}]; known != nil {
			return known, nil
		}
	}
	t.nodes++
	next := &node{parent: from, input: in, now: around.now, id: t.nodes}
	if err := t.ask(next, around); err != nil {
		return nil, err
	}
	t.cost += costOfTurn + (len(in.body)+len(next.turn.text))/bytesPerCost
	if !t.forgets {
		from.readSets |= 1 << next.turn.read
		t.edges[edge{from, in, around.only(next.turn.read)}] = next
	}
	return next, nil
}

// ask fills in a node's turn. If no process stands at its parent, a new one is sent the whole path.
func (t *tree) ask(next *node, around surroundings) error {
	path := []*node{next}
	process := t.take(next.parent)
	if process == nil {
		for at := next.parent; at != t.root; at = at.parent {
			path = append(path, at)
		}
		slices.Reverse(path)
		var err error
		if process, err = t.launch(); err != nil {
			return err
		}
	}
	t.live = append(t.live, liveProcess{process, next})
	answer, err := process.Step(t.encode(path, around), len(path))
	if err == nil {
		next.turn, err = t.lastTurn(answer, path)
	}
	if err == nil && next.turn.end != nil {
		return t.take(next).Kill()
	}
	return err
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

func (t *tree) encode(path []*node, around surroundings) []byte {
	text := fmt.Appendf(t.message[:0], `{"pid":%d,"boot":%d,"seed":%d,"startedAt":%d,"inputs":[`, firstPID+around.life, around.boot, int32(t.seed), around.startedAt)
	for _, at := range path {
		text = strconv.AppendInt(append(text, `{"now":`...), at.now, 10)
		if at.input.id != 0 {
			text = strconv.AppendInt(append(text, `,"id":`...), int64(at.input.id), 10)
		}
		if at.input.body != "" {
			text = append(append(text, ','), at.input.body...)
		}
		text = append(text, "},"...)
	}
	t.message = append(text[:len(text)-1], "]}"...)
	return t.message
}

// lastTurn reads an answer, whose other turns must be what they were before.
func (t *tree) lastTurn(answer []byte, path []*node) (*turn, error) {
	if len(answer) < 2 || answer[0] != '[' || answer[len(answer)-1] != ']' {
		return nil, errNonsense
	}
	rest := answer[1 : len(answer)-1]
	for _, at := range path[:len(path)-1] {
		known := at.turn.text
		if len(rest) <= len(known) || string(rest[:len(known)]) != known || rest[len(known)] != ',' {
			did := gjson.ParseBytes(rest).Raw
			return nil, &Unrepeatable{fmt.Sprintf("it behaves otherwise when given the same replies again: first %s, then %s", Clip(known, maxTextRunes), Clip(did, maxTextRunes))}
		}
		rest = rest[len(known)+1:]
	}
	if known := t.turns[string(rest)]; known != nil {
		return known, nil
	}
	parsed, err := parseTurn(string(rest))
	if err == nil {
		t.turns[parsed.text] = parsed
	}
	return parsed, err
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
