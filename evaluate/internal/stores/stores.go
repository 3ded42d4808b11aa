// Package stores holds the durable services that packets share: queues, versioned tables and blob stores.
// A referee wraps them in the services that its prompt describes. All values are immutable, so that histories can branch.
package stores

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
)

var hashSeed = maphash.MakeSeed()

// Stores is every store of one world. Each is made when it is first written.
type Stores struct {
	list []named
	hash uint64
}

type named struct {
	name  string
	store store
	hash  uint64
}

type store interface {
	// apply returns the changed store, or nil if nothing changed, and the operation's answer.
	apply(op *Op, now int64) (store, any, error)
	addTo(*maphash.Hash)
}

var empty = map[string]store{"queue": &queue{}, "table": table{}, "blobs": blobs{}}

// Op is one operation on one store. Each method reads only the fields that it needs. For a queue, Key is a message's id or receipt.
type Op struct {
	Kind, Name, Method string
	Key                string
	Value              json.RawMessage
	MS, Version        int64
	Attempts           int
	IfAbsent           bool
}

// New returns stores with nothing in them.
func New() *Stores { return &Stores{} }

// Apply returns the operation's answer as JSON, and the same *Stores if nothing changed.
func (s *Stores) Apply(op *Op, now int64) (*Stores, string, error) {
	name, current := op.Kind+" "+op.Name, empty[op.Kind]
	i := slices.IndexFunc(s.list, func(each named) bool { return each.name == name })
	if i >= 0 {
		current = s.list[i].store
	} else if current == nil {
		return s, "", fmt.Errorf("there is no kind of store called %q", op.Kind)
	}
	changed, answer, err := current.apply(op, now)
	if err != nil {
		return s, "", err
	}
	text, err := json.Marshal(answer)
	if changed == nil {
		return s, string(text), err
	}

	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	hash.WriteString(name)
	changed.addTo(&hash)
	next, entry := &Stores{list: slices.Clone(s.list), hash: s.hash}, named{name, changed, hash.Sum64()}
	if i < 0 {
		next.list = append(next.list, entry)
	} else {
		next.list[i], next.hash = entry, s.hash^s.list[i].hash
	}
	next.hash ^= entry.hash
	return next, string(text), err
}

// Hash is equal for equal contents.
func (s *Stores) Hash() uint64 { return s.hash }

// Queued counts the messages in all queues, dead letters aside.
func (s *Stores) Queued() (count int) {
	for _, each := range s.list {
		if q, ok := each.store.(*queue); ok {
			count += len(q.messages)
		}
	}
	return count
}

// NextVisible is when the next hidden message can be received, or 0 if none is hidden.
func (s *Stores) NextVisible(now int64) (next int64) {
	for _, each := range s.list {
		if q, ok := each.store.(*queue); ok {
			for _, m := range q.messages {
				if m.visibleAt > now && (next == 0 || m.visibleAt < next) {
					next = m.visibleAt
				}
			}
		}
	}
	return next
}

func unknown(op *Op) (store, any, error) {
	return nil, nil, fmt.Errorf("a %s has no method %q", op.Kind, op.Method)
}
