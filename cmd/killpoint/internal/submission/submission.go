// Package submission reads work in hand from the disk: a reply, a diff, a source file, a folder, or
// JSON Lines of replies. It does not judge the work, so an unusable reply is still a submission.
package submission

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/prompts"
)

// maxFile bounds the memory that one argument takes. The grader's own limit on an answer is far lower.
const maxFile = 256 << 20

// maxKept is how much of an oversized answer is kept: enough for the grader to refuse it as too large.
const maxKept = 16 << 20

// Submission is one piece of work.
type Submission struct {
	// Source is the argument as given, and Line the place in it if it holds JSON Lines.
	Source string
	Line   int
	// Candidate is the name that the work itself gives, if any.
	Candidate string
	IsSample  bool
	Reply     string
	// Changes is not nil when the work is files rather than a reply.
	Changes []packets.Change
}

// Read returns the submissions that one argument stands for. The argument "-" is stdin.
func Read(p *packets.Packet, argument string, stdin io.Reader) ([]Submission, error) {
	submissions, err := read(p, argument, stdin)
	for i := range submissions {
		submissions[i].Source = argument
		submissions[i].Reply = submissions[i].Reply[:min(len(submissions[i].Reply), maxKept)]
	}
	return submissions, err
}

func read(p *packets.Packet, argument string, stdin io.Reader) ([]Submission, error) {
	if argument == "-" {
		return readStream(p, "standard input", stdin)
	}
	info, err := os.Stat(argument)
	if sample, isSample := prompts.ParseSample(argument); isSample && err != nil {
		found, err := p.Sample(sample.Name)
		return []Submission{{Candidate: argument, IsSample: true, Reply: found.Reply, Changes: found.Changes}}, err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %q to grade", argument)
	}
	if err == nil && info.IsDir() {
		changes, err := readFolder(p, argument)
		return []Submission{{Changes: changes}}, err
	}
	file, err := os.Open(argument)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readStream(p, argument, file)
}

func readStream(p *packets.Packet, name string, r io.Reader) ([]Submission, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFile+1))
	isCutShort := len(data) > maxFile
	data, _ = text.Decode(data, text.AsIs)
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	case isCutShort || len(data) > maxFile:
		return nil, fmt.Errorf("%s is over %d MiB; split it, or grade the files in it", name, maxFile>>20)
	case isArchive(data):
		return nil, fmt.Errorf("%s is an archive or a document, not text; unpack it and grade the folder", name)
	case extension == ".jsonl" || extension == ".ndjson" || holdsReplies(data, extension == ".json" || extension == ".pred"):
		return readReplies(p, name, data)
	case isSource(p, name, data):
		main := packets.Change{Path: p.Main, Content: asInRepo(p, p.Main, data[:min(len(data), maxKept)])}
		return []Submission{{Changes: []packets.Change{main}}}, nil
	}
	return []Submission{{Reply: string(data)}}, nil
}

func isArchive(data []byte) bool {
	isTar := len(data) > 262 && string(data[257:263]) == "ustar\x00" || bytes.Contains(data[:min(len(data), 265)], []byte("ustar  \x00"))
	return isTar || slices.ContainsFunc([]string{"PK\x03\x04", "\x1f\x8b", "%PDF-"}, func(magic string) bool {
		return bytes.HasPrefix(data, []byte(magic))
	})
}

var (
	replyExtensions  = []string{".md", ".markdown", ".diff", ".patch"}
	scriptExtensions = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}

	opensAsCode = regexp.MustCompile(`\A\s*(//|/\*|#!|#include|['"]use strict|(import|export|const|let|var|function|async|class|package|def|from|type|interface) )`)
	replyMarker = regexp.MustCompile("(?m)^(```|~~~|@@|diff --git |<{5,} ?SEARCH|\\*\\*\\* Begin Patch|</think>)")
)

// isSource tells a source file from a reply: by its name or, where that says nothing, by its start.
func isSource(p *packets.Packet, name string, data []byte) bool {
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case filepath.Base(name) == path.Base(p.Main):
		return true
	case slices.Contains(replyExtensions, extension):
		return false
	case extension != "" && extension == path.Ext(p.Main), slices.Contains(scriptExtensions, extension):
		return true
	}
	return opensAsCode.Match(data) && !replyMarker.Match(data)
}

// asInRepo undoes the line endings and the encoding that Windows tools give a supplied file, so that
// they count as no change.
func asInRepo(p *packets.Packet, name string, content []byte) []byte {
	original, supplied := p.Repo[name]
	if !supplied || bytes.ContainsAny(original, "\r\x00") {
		return content
	}
	if !bytes.Equal(content, original) {
		content, _ = text.Decode(content, text.AsIs)
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}
