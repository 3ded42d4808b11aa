package referee

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"killpoint/evaluate/internal/referee/interpreter"
	"killpoint/evaluate/internal/search"
	"killpoint/evaluate/internal/stores"
)

const maxAhead, maxAheadBytes = 16, 4096

// Referee judges the histories of one submission. It is not safe for concurrent use.
type Referee struct {
	search.Referee
	Scenarios []search.Scenario

	script  *Script
	process *process
	// questions holds each question that was parsed, by its text.
	questions map[string]*question
	// usual lists the first few that change nothing. Their answers are sent along with every event.
	usual []*question
	// file is the latest that was read from the disk, with its JSON, since one file is read again and again.
	file     []byte
	fileJSON string
}

// Use loads the referee afresh, so that no submission sees what another left in it, and hands it to work.
func (s *Script) Use(ctx context.Context, work func(*Referee) error) error {
	p, err := s.take()
	if err != nil {
		return err
	}
	unwatch := context.AfterFunc(ctx, p.kill)
	r := &Referee{script: s, process: p, questions: map[string]*question{}}
	if err = r.load(); err == nil {
		err = work(r)
	}
	if unwatch() && !p.busy {
		s.keep(p)
	} else {
		p.close()
	}
	return err
}

func (r *Referee) load() error {
	start := interpreter.Start{Format: r.script.format, Seed: r.script.seed, Epoch: search.Epoch}
	text, err := r.process.call("load", encode(start), nil, nil, r.answerAbout(nil, search.Event{}))
	if err != nil {
		return err
	}
	if r.script.format == 1 {
		return r.loadFormat1(text)
	}
	return r.loadFormat2(text)
}

// question is what a referee wants to know of the world, or to do to it.
type question struct {
	text, topic string
	// path and more are its first and second arguments. A question for a store has op instead.
	path string
	more gjson.Result
	op   *stores.Op
}

func (r *Referee) parseQuestion(text string) (*question, error) {
	if q := r.questions[text]; q != nil {
		return q, nil
	}
	q := &question{text: text, topic: gjson.Get(text, "0").Str, path: gjson.Get(text, "1").Str, more: gjson.Get(text, "2")}
	if q.topic == "store" {
		q.op = &stores.Op{}
		if err := decode(gjson.Get(text, "1").Raw, q.op); err != nil {
			return nil, err
		}
	}
	r.questions[text] = q
	if !slices.Contains([]string{"store", "skip", "writeFile", "packetFile"}, q.topic) && len(r.usual) < maxAhead {
		r.usual = append(r.usual, q)
	}
	return q, nil
}

// answersAhead answers the usual questions before they are put, since each would be a round trip.
func (r *Referee) answersAhead(w *search.World, event search.Event) (pairs []string) {
	for _, q := range r.usual {
		if answer, err := r.answer(q, w, event); err == nil && len(answer) <= maxAheadBytes {
			pairs = append(pairs, q.text, answer)
		}
	}
	return pairs
}

func (r *Referee) answerAbout(w *search.World, event search.Event) func(string) (string, error) {
	return func(text string) (string, error) {
		q, err := r.parseQuestion(text)
		if err != nil {
			return "", err
		}
		return r.answer(q, w, event)
	}
}

func (r *Referee) answer(q *question, w *search.World, event search.Event) (answer string, err error) {
	if q.topic == "packetFile" {
		return textOrNull(r.script.files, q.path), nil
	} else if w == nil {
		return "", Errorf("a world can be used only by the hook that was given it")
	}
	var slot search.Slot
	if event.Process >= 0 {
		slot = w.Processes[event.Process]
	}
	switch q.topic {
	case "store":
		if w.Stores, answer, err = w.Stores.Apply(q.op, w.Now); err != nil {
			return "", Errorf("%s", err)
		}
		return answer, nil
	case "state":
		return orNull(w.State), nil
	case "scratch":
		return orNull(slot.Scratch), nil
	case "now":
		return strconv.FormatInt(w.Now, 10), nil
	case "skippedMs":
		return strconv.FormatInt(w.SkippedMS, 10), nil
	case "scenario":
		return strconv.Itoa(w.Scenario.Index), nil
	case "phase":
		return strconv.Itoa(w.Phase), nil
	case "process":
		return encode(slot.Name), nil
	case "recovering":
		return strconv.FormatBool(slot.Recovering), nil
	case "signalled":
		return strconv.FormatBool(event.Signalled), nil
	case "unheard":
		return strconv.FormatBool(event.Unheard), nil
	case "call":
		if event.Call == nil {
			return `""`, nil
		}
		return encode(strings.TrimPrefix(event.Call.Service, "$") + "." + event.Call.Method), nil
	case "readFile":
		return r.readFile(w, q.path), nil
	case "afterPowerCut":
		return afterPowerCut(w, q.path)
	case "listFiles":
		return encode(append([]string{}, w.Disk.Names()...)), nil
	case "writeFile":
		return "null", writeFile(w, q.path, q.more.Str)
	case "skip":
		w.Now += q.more.Int()
		return "null", nil
	}
	return "", Errorf("%s cannot be used here", q.topic)
}

func (r *Referee) readFile(w *search.World, name string) string {
	content, found := w.Disk.File(name)
	if !found {
		return "null"
	}
	if r.fileJSON == "" || string(content) != string(r.file) {
		r.file, r.fileJSON = content, encode(string(content))
	}
	return r.fileJSON
}

func afterPowerCut(w *search.World, name string) (string, error) {
	if !w.Scenario.VolatileDisk {
		return "", Errorf("world.afterPowerCut needs 'power-cut' in departures.process")
	}
	type state struct {
		Text *string `json:"text"`
		Loss string  `json:"loss"`
	}
	var states []state
	size := 0
	for _, survivor := range w.Disk.Survivors(name) {
		next := state{Loss: survivor.Loss}
		if survivor.Found {
			next.Text = new(string(survivor.Bytes()))
			size += len(*next.Text)
		}
		if states = append(states, next); size > maxLineBytes {
			return "", Errorf("what a power cut could leave of %s comes to over %d MiB", name, maxLineBytes>>20)
		}
	}
	return encode(states), nil
}

func writeFile(w *search.World, name, text string) error {
	if path := strings.TrimSuffix(name, "/"); !fs.ValidPath(path) || path == "." {
		return Errorf("%q is not a path inside the data folder", name)
	}
	w.Disk = w.Disk.With(name, []byte(text), w.Now)
	return nil
}

func orNull(text string) string { return cmp.Or(text, "null") }

func textOrNull(files map[string][]byte, name string) string {
	if content, ok := files[name]; ok {
		return encode(string(content))
	}
	return "null"
}

// ruling is a search.Ruling as the script gives it.
type ruling struct {
	search.Ruling
	Reply struct {
		Value, Error    json.RawMessage
		DelayMS, JumpMS int64
		Stop            string
		// Conditions holds what format 1's hooks "brief" and "faults" return, if that has changed.
		Conditions json.RawMessage
	}
	Files []struct{ Path, Text string }
}

// parseRuling also returns the two fields that follow a ruling: the state, and then the scratch or format 1's merge key.
func parseRuling(text string) (r *ruling, second, third string, err error) {
	first, rest, _ := strings.Cut(text, "\t")
	second, third, _ = strings.Cut(rest, "\t")
	r = &ruling{}
	err = decode(first, r)
	if r.Stop = r.Reply.Stop; r.Reply.Error != nil {
		r.Ruling.Reply = search.Input{Kind: search.ErrorReply, JSON: string(r.Reply.Error)}
	} else if r.Reply.Value != nil {
		r.Ruling.Reply = search.Input{Kind: search.ValueReply, JSON: string(r.Reply.Value)}
	}
	return r, second, third, err
}
