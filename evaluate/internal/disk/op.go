package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
)

// Op is one primitive with its arguments. It never changes, and can be applied to any disk.
type Op struct {
	method string
	primitive

	fd       int64
	path     string // empty if the op is about fd
	source   string // the old path of a rename or link, or the target of a symlink
	flags    flags
	mode     uint32
	length   int64 // -1 reads to the end
	position int64 // -1 for the descriptor's own
	bytes    []byte
	follow   bool
	mtime    float64
}

type primitive struct {
	class  string
	params string
	run    func(*transaction, *Op) (any, error)
}

var primitives = map[string]primitive{
	"open":     {"open", "fd path flags mode", (*transaction).open},
	"close":    {"close", "fd", (*transaction).close},
	"read":     {"read", "fd count position", (*transaction).read},
	"write":    {"write", "fd bytes position", (*transaction).write},
	"truncate": {"write", "fd length", (*transaction).truncate},
	"sync":     {"sync", "fd", (*transaction).sync},
	"stat":     {"look", "path|fd follow", (*transaction).stat},
	"readdir":  {"read", "path", (*transaction).readdir},
	"mkdir":    {"name", "path mode", (*transaction).mkdir},
	"rmdir":    {"name", "path", (*transaction).rmdir},
	"unlink":   {"name", "path", (*transaction).unlink},
	"rename":   {"rename", "from path", (*transaction).rename},
	"link":     {"name", "from path", (*transaction).link},
	"symlink":  {"name", "target path", (*transaction).symlink},
	"readlink": {"look", "path", (*transaction).readlink},
	"realpath": {"look", "path", (*transaction).realpath},
	"chmod":    {"meta", "path|fd mode", (*transaction).chmod},
	"utimes":   {"meta", "path|fd mtime follow", (*transaction).utimes},
}

// flags are those of open, one bit for each of flagLetters.
type flags uint16

const flagLetters = "rwcxtadnf"

const (
	flagRead flags = 1 << iota
	flagWrite
	flagCreate
	flagExclusive
	flagTruncate
	flagAppend
	flagDirectory
	flagNoFollow
	flagFile
)

func (f flags) has(oneOf flags) bool { return f&oneOf != 0 }

// maxNumber is the largest integer that every JSON library holds exactly. Sums of two cannot overflow.
const maxNumber = 1<<53 - 1

// Parse reads a primitive. Its args are a JSON array from an untrusted process.
func Parse(method string, args json.RawMessage) (*Op, error) {
	known, ok := primitives[method]
	if !ok {
		return nil, fmt.Errorf("the disk has no method %.40q", method)
	}
	params := strings.Fields(known.params)
	var values []json.RawMessage
	if err := json.Unmarshal(args, &values); err != nil || len(values) != len(params) {
		return nil, fmt.Errorf("the disk's %s takes [%s]", method, strings.Join(params, ", "))
	}
	op := &Op{method: method, primitive: known, position: -1, follow: true}
	for i, param := range params {
		if err := op.set(param, values[i]); err != nil {
			return nil, fmt.Errorf("the disk's %s cannot take %.60q as its %s: %w", method, values[i], param, err)
		}
	}
	return op, nil
}

func (op *Op) set(param string, value json.RawMessage) error {
	if string(value) == "null" {
		if param == "position" {
			return nil
		}
		return errors.New("it needs a value")
	}
	if param == "path|fd" {
		param = "fd"
		if value[0] == '"' {
			param = "path"
		}
	}
	switch param {
	case "fd":
		return parseNumber(value, 0, &op.fd)
	case "count":
		return parseNumber(value, -1, &op.length)
	case "length":
		return parseNumber(value, 0, &op.length)
	case "position":
		return parseNumber(value, 0, &op.position)
	case "path":
		return parsePath(value, &op.path)
	case "from":
		return parsePath(value, &op.source)
	case "target":
		return parseText(value, &op.source)
	case "flags":
		return parseFlags(value, &op.flags)
	case "mode":
		return json.Unmarshal(value, &op.mode)
	case "bytes":
		return json.Unmarshal(value, &op.bytes)
	case "mtime":
		return json.Unmarshal(value, &op.mtime)
	default:
		return json.Unmarshal(value, &op.follow)
	}
}

func parseNumber(value json.RawMessage, least int64, into *int64) error {
	if json.Unmarshal(value, into) != nil || *into < least || *into > maxNumber {
		return fmt.Errorf("it is not a whole number from %d to 2^53-1", least)
	}
	return nil
}

func parseText(value json.RawMessage, into *string) error {
	if json.Unmarshal(value, into) != nil || strings.ContainsRune(*into, 0) {
		return errors.New("it is not a string without NUL")
	}
	return nil
}

func parsePath(value json.RawMessage, into *string) error {
	if err := parseText(value, into); err != nil {
		return err
	}
	if !isInside(path.Clean(*into)) {
		return errors.New("it is not in " + Root)
	}
	return nil
}

func parseFlags(value json.RawMessage, into *flags) error {
	var letters string
	if err := parseText(value, &letters); err != nil {
		return err
	}
	for _, letter := range letters {
		bit := strings.IndexRune(flagLetters, letter)
		if bit < 0 {
			return errors.New("its letters are not from " + flagLetters)
		}
		*into |= 1 << bit
	}
	return nil
}

// Class groups the primitives that can go wrong in the same ways: "open", "read" (read, readdir),
// "write" (write, truncate), "sync", "rename", "name" (mkdir, rmdir, unlink, link, symlink),
// "look" (stat, readlink, realpath), "meta" (chmod, utimes) and "close".
func (op *Op) Class() string { return op.class }

// Bytes returns what a write writes, and nil for any other op. The caller must not change it.
func (op *Op) Bytes() []byte { return op.bytes }

// Partials returns the ways in which a write can stop early: after half its bytes, and before the last.
func (op *Op) Partials() []*Op {
	var partials []*Op
	for _, length := range tears(len(op.bytes)) {
		partial := *op
		partial.bytes = op.bytes[:length:length]
		partials = append(partials, &partial)
	}
	return partials
}

// tears returns the distinct lengths that a torn write can leave. Losing just the last byte
// matters because it leaves a line that lacks only its newline.
func tears(length int) []int {
	switch {
	case length < 2:
		return nil
	case length == 2:
		return []int{1}
	}
	return []int{length / 2, length - 1}
}
