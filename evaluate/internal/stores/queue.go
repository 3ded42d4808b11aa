package stores

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
)

// queue delivers at least once, and has visibility timeouts and dead letters.
type queue struct {
	messages, dead []message
	added          int
}

type message struct {
	ID         string          `json:"id"`
	Body       json.RawMessage `json:"body"`
	Attempts   int             `json:"attempts"`
	Deliveries int             `json:"deliveries"`
	Receipt    string          `json:"receipt,omitempty"`
	Hidden     bool            `json:"hidden"`

	number    int
	visibleAt int64
}

func (m message) at(now int64) message {
	m.Hidden = m.visibleAt > now
	return m
}

func (q *queue) apply(op *Op, now int64) (store, any, error) {
	switch op.Method {
	case "add":
		next := q.copy()
		next.added++
		next.messages = append(next.messages, message{ID: op.Key, Body: op.Value, Attempts: op.Attempts, number: next.added, visibleAt: now + op.MS})
		return next, nil, nil
	case "receive":
		i := slices.IndexFunc(q.messages, func(m message) bool { return m.visibleAt <= now })
		if i < 0 {
			return nil, nil, nil
		}
		next := q.copy()
		m := &next.messages[i]
		m.Deliveries++
		// Receipts are numbered per message, so that receiving two messages in either order leaves the same state.
		m.Receipt, m.visibleAt = fmt.Sprintf("r-%d.%d", m.number, m.Deliveries), now+op.MS
		return next, m.at(now), nil
	case "messages":
		return nil, listed(q.messages, now), nil
	case "deadLetters":
		return nil, listed(q.dead, now), nil
	case "find", "remove", "hide", "release":
		if i := slices.IndexFunc(q.messages, func(m message) bool { return m.Receipt != "" && m.Receipt == op.Key }); i >= 0 {
			return q.settle(op, i, now)
		}
		return nil, nil, nil
	}
	return unknown(op)
}

// settle acts on the message that a receipt names, and answers with that message.
func (q *queue) settle(op *Op, i int, now int64) (store, any, error) {
	m := q.messages[i]
	if op.Method == "find" {
		return nil, m.at(now), nil
	}
	next := q.copy()
	if op.Method == "hide" {
		next.messages[i].visibleAt = now + op.MS
		return next, next.messages[i].at(now), nil
	}
	next.messages = slices.Delete(next.messages, i, i+1)
	if op.Method == "release" {
		m.Attempts, m.Receipt, m.visibleAt = m.Attempts+1, "", now+op.MS
		if op.Attempts > 0 && m.Attempts >= op.Attempts {
			m.visibleAt = 0
			next.dead = append(slices.Clip(next.dead), m)
		} else {
			next.messages = append(next.messages, m)
		}
	}
	return next, m.at(now), nil
}

func (q *queue) copy() *queue {
	return &queue{messages: slices.Clone(q.messages), dead: q.dead, added: q.added}
}

func listed(messages []message, now int64) []message {
	list := make([]message, len(messages))
	for i, m := range messages {
		list[i] = m.at(now)
	}
	return list
}

func (q *queue) addTo(hash *maphash.Hash) {
	maphash.WriteComparable(hash, [2]int{q.added, len(q.dead)})
	for _, m := range slices.Concat(q.messages, q.dead) {
		maphash.WriteComparable(hash, [5]int64{int64(m.number), int64(m.Attempts), int64(m.Deliveries), int64(len(m.Receipt)), m.visibleAt})
		hash.WriteString(m.ID)
		hash.Write(m.Body)
	}
}
