package source

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"killpoint/evaluate/internal/child"
	"killpoint/internal/reexec"
)

const (
	// maxDeaths is how often the child is started, which bounds the time that many hostile files can take.
	maxDeaths = 3
	// The child limits its own CPU time, which a busy machine does not stretch. This only catches a hung one.
	childDeadline = 2 * time.Minute
)

// request is one file for the child to inspect.
type request struct {
	Path        string
	Content     []byte
	Original    []byte
	HasOriginal bool
	AsCommonJS  bool
}

// Inspect parses files, by path, and compares those that are also in originals with them. It returns
// an entry for each of files. An error is the harness's fault, never a file's.
func Inspect(ctx context.Context, files, originals map[string][]byte) (map[string]File, error) {
	results := map[string]File{}
	var pending []request
	for _, path := range slices.Sorted(maps.Keys(files)) {
		original, hasOriginal := originals[path]
		r := request{Path: path, Content: files[path], Original: original, HasOriginal: hasOriginal}
		if isCode(path) {
			pending = append(pending, r)
		} else {
			results[path] = inspectText(r)
		}
	}
	for deaths := 0; len(pending) > 0 && deaths < maxDeaths; deaths++ {
		done, err := runChild(ctx, pending)
		if err != nil {
			return nil, fmt.Errorf("parsing the submission: %w", err)
		}
		for i, file := range done {
			results[pending[i].Path] = file
		}
		pending = pending[len(done):]
	}
	for _, r := range pending {
		results[r.Path] = unreadable(r, r.Path+": not parsed, after several other files were too much for the parser")
	}
	// Scripts read these as JSON, where a nil slice would be null.
	for path, file := range results {
		file.Imports = append([]Import{}, file.Imports...)
		file.Exports = append([]string{}, file.Exports...)
		file.Globals = append([]string{}, file.Globals...)
		results[path] = file
	}
	return results, nil
}

// runChild returns the results in order, up to and including that of a file that killed the child.
func runChild(ctx context.Context, requests []request) ([]File, error) {
	var stdin, stdout, stderr bytes.Buffer
	if err := gob.NewEncoder(&stdin).Encode(requests); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, childDeadline)
	defer cancel()
	parser, err := child.Command(ctx, reexec.Parser)
	if err != nil {
		return nil, err
	}
	parser.Stdin, parser.Stdout, parser.Stderr = &stdin, &stdout, &stderr
	runErr := parser.Run()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var done []File
	for results := gob.NewDecoder(&stdout); len(done) < len(requests); {
		var file File
		if results.Decode(&file) != nil {
			break
		}
		done = append(done, file)
	}
	if len(done) == len(requests) {
		return done, nil
	}
	cause := causeOfDeath(runErr, stderr.String())
	if cause == "" {
		return nil, fmt.Errorf("the parser's process ended early (%v): %.200s", runErr, stderr.String()) //nolint:errorlint // runErr may be nil
	}
	culprit := requests[len(done)]
	return append(done, unreadable(culprit, culprit.Path+": "+cause)), nil
}

// causeOfDeath is empty unless the file is to blame. A signal, for one, came from elsewhere.
func causeOfDeath(err error, stderr string) string {
	var exit *exec.ExitError
	switch {
	case !errors.As(err, &exit):
		return ""
	case strings.Contains(stderr, "fatal error: stack overflow"):
		return "the code is nested too deeply to parse"
	case exit.ExitCode() == exitMemory:
		return "the code takes too much memory to parse"
	case exit.ExitCode() == exitTime:
		return "the code takes too long to parse"
	case strings.HasPrefix(stderr, "panic:"):
		return "the parser could not read the code"
	}
	return ""
}

func unreadable(r request, why string) File {
	file := File{Error: why}
	if r.HasOriginal {
		file.Tests = &TestChange{Weakened, "the file no longer parses"}
	}
	return file
}

// inspectText can only tell whether a file in another language was touched.
func inspectText(r request) File {
	switch {
	case !r.HasOriginal:
		return File{}
	case slices.EqualFunc(bytes.Fields(r.Content), bytes.Fields(r.Original), bytes.Equal):
		return File{Tests: &TestChange{Status: Extended}}
	default:
		return File{Tests: &TestChange{Changed, "its text changed"}}
	}
}
