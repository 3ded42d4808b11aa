package disk

import (
	"encoding/json"
	"errors"
	"path"
	"strings"
)

// An errno is a failure that the program is told of. Any other error is a broken limit.
type errno string

func (e errno) Error() string { return string(e) }

const (
	eacces       errno = "EACCES"
	ebadf        errno = "EBADF"
	ebusy        errno = "EBUSY"
	eexist       errno = "EEXIST"
	einval       errno = "EINVAL"
	eisdir       errno = "EISDIR"
	eloop        errno = "ELOOP"
	emfile       errno = "EMFILE"
	enametoolong errno = "ENAMETOOLONG"
	enoent       errno = "ENOENT"
	enotdir      errno = "ENOTDIR"
	enotempty    errno = "ENOTEMPTY"
	eperm        errno = "EPERM"
)

// Result is what came of an op.
type Result struct {
	// Value is what the op returns, unless it fails with a Code such as "ENOENT".
	Value json.RawMessage
	Code  string
	// Changed is whether anything but descriptors and their positions changed.
	Changed bool
	// Action and Detail are a timeline's words for the op, such as "rename" and "a to b".
	// The Detail of one that failed ends in its code.
	Action, Detail string
}

// Apply performs an op for a process, at a time in Unix ms. An op that fails as it would on Linux
// is a Result like any other. The error is for a broken limit, in words that follow "the program",
// and comes with the disk as it was.
func (d *Disk) Apply(process int, op *Op, now int64) (*Disk, Result, error) {
	t := d.begin(process, now)
	value, err := op.run(t, op)
	result := Result{Action: op.method, Detail: d.detail(process, op)}
	if err != nil {
		code, ok := errors.AsType[errno](err)
		if !ok {
			return d, Result{}, err
		}
		result.Code = string(code)
		result.Detail += " fails with " + result.Code
		return d, result, nil
	}
	if action, ok := value.(opened); ok {
		result.Action, value = string(action), nil
	}
	if result.Value, err = json.Marshal(value); err != nil {
		return d, Result{}, err
	}
	changed := t.treeHash != d.treeHash || t.timesHash != d.timesHash
	if !changed && t.descriptorsHash == d.descriptorsHash {
		return d, result, nil
	}
	// Closing the last descriptor of a file with no name changes nothing that anyone could see.
	result.Changed = changed && op.method != "close"
	return t.commit(), result, nil
}

// Target returns the path that an op is about, relative to Root, which itself is ".". For a
// descriptor that is the path it was opened by, or "" if it is not open; for a rename or link it
// is the new path. It also says whether that exists, and whether the op would write.
func (d *Disk) Target(process int, op *Op) (name string, exists, changes bool) {
	name = d.nameOf(process, op)
	exists = name != ""
	if op.path != "" {
		follow := op.follow && op.class != "name" && op.class != "rename" && op.method != "readlink" &&
			!op.flags.has(flagNoFollow|flagExclusive)
		p, err := d.resolve(op.path, follow)
		exists = err == nil && p.node != nil
	}
	switch op.class {
	case "open":
		changes = op.flags.has(flagWrite | flagCreate | flagTruncate)
	case "write", "rename", "name", "meta":
		changes = op.method != "mkdir" || !exists
	}
	return name, exists, changes
}

func (d *Disk) nameOf(process int, op *Op) string {
	if op.path != "" {
		return relative(op.path)
	}
	f, _ := d.descriptor(process, op.fd)
	return f.name
}

func (d *Disk) detail(process int, op *Op) string {
	name := d.nameOf(process, op)
	switch name {
	case "":
		return "a closed file"
	case ".":
		name = Root
	default:
		name = path.Base(name)
	}
	switch op.method {
	case "write":
		return strings.TrimSpace(name + ": " + excerpt(op.bytes))
	case "rename", "link":
		return path.Base(op.source) + " to " + name
	}
	return name
}

// excerpt keeps the end of a long write, which is what is new in a file that is written whole.
func excerpt(bytes []byte) string {
	const most = 70
	text := []rune(string(bytes[max(0, len(bytes)-4*(most+1)):]))
	if len(text) > most {
		text = append([]rune("… "), text[len(text)-most+2:]...)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}
