package stores

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"
)

// table is a key-value store with versions, sorted by key. Each key counts its own versions, so that
// writes to two keys leave the same state in either order.
type table []row

type row struct {
	Key     string          `json:"key"`
	Value   json.RawMessage `json:"value"`
	Version int64           `json:"version"`
}

func (t table) find(key string) (int, bool) {
	return slices.BinarySearchFunc(t, key, func(r row, key string) int { return strings.Compare(r.Key, key) })
}

func (t table) with(key string, value json.RawMessage) table {
	i, found := t.find(key)
	next := slices.Clone(t)
	if !found {
		return slices.Insert(next, i, row{key, value, 1})
	}
	next[i] = row{key, value, t[i].Version + 1}
	return next
}

func (t table) apply(op *Op, _ int64) (store, any, error) {
	i, found := t.find(op.Key)
	switch op.Method {
	case "get":
		if !found {
			return nil, nil, nil
		}
		return nil, t[i], nil
	case "list":
		end := i
		for end < len(t) && strings.HasPrefix(t[end].Key, op.Key) {
			end++
		}
		return nil, append([]row{}, t[i:end]...), nil
	case "remove":
		if !found {
			return nil, false, nil
		}
		return slices.Delete(slices.Clone(t), i, i+1), true, nil
	case "put", "insertIfAbsent", "compareAndSet":
		if (op.Method == "insertIfAbsent" && found) || (op.Method == "compareAndSet" && (!found || t[i].Version != op.Version)) {
			return nil, false, nil
		}
		return t.with(op.Key, op.Value), true, nil
	}
	return unknown(op)
}

func (t table) addTo(hash *maphash.Hash) {
	for _, r := range t {
		maphash.WriteComparable(hash, [3]int64{int64(len(r.Key)), int64(len(r.Value)), r.Version})
		hash.WriteString(r.Key)
		hash.Write(r.Value)
	}
}

// blobs stores bytes whole, by key. A row's value is a blob.
type blobs struct{ rows table }

type blob struct {
	Key     string `json:"key"`
	Content []byte `json:"$bytes"`
	SHA256  string `json:"sha256"`
}

func (b blobs) apply(op *Op, _ int64) (store, any, error) {
	i, found := b.rows.find(op.Key)
	switch op.Method {
	case "get":
		if !found {
			return nil, nil, nil
		}
		return nil, b.rows[i].Value, nil
	case "list":
		list := []json.RawMessage{}
		for _, r := range b.rows {
			list = append(list, r.Value)
		}
		return nil, list, nil
	case "put":
		if found && op.IfAbsent {
			return nil, false, nil
		}
		stored := blob{Key: op.Key}
		// A value that is not base64 comes from the candidate, and must not be an error of the referee's.
		_ = json.Unmarshal(op.Value, &stored.Content)
		sum := sha256.Sum256(stored.Content)
		stored.Content, stored.SHA256 = append([]byte{}, stored.Content...), hex.EncodeToString(sum[:])
		value, err := json.Marshal(stored)
		if found && string(value) == string(b.rows[i].Value) {
			return nil, true, err
		}
		return blobs{b.rows.with(op.Key, value)}, true, err
	}
	return unknown(op)
}

func (b blobs) addTo(hash *maphash.Hash) { b.rows.addTo(hash) }
