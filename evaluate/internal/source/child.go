package source

import (
	"bytes"
	"encoding/gob"
	"os"
	"runtime/debug"
	"time"

	"killpoint/evaluate/internal/child"
	"killpoint/internal/reexec"
)

const (
	maxStack   = 16 << 20
	maxMemory  = 160 << 20
	maxCPUTime = 4 * time.Second

	exitMemory = 71
	exitTime   = 72
)

func init() { reexec.Parser.Dispatch(serve) }

// serve is the parser's process. It writes each result at once, so that if it dies the parent knows on which file.
func serve() error {
	debug.SetMaxStack(maxStack)
	// A usual run ends before it needs to collect garbage at all.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(maxMemory * 3 / 4)
	go enforceLimits()
	var requests []request
	if err := gob.NewDecoder(os.Stdin).Decode(&requests); err != nil {
		return err
	}
	results := gob.NewEncoder(os.Stdout)
	for _, r := range requests {
		if err := results.Encode(inspectCode(r)); err != nil {
			return err
		}
	}
	return nil
}

func enforceLimits() {
	for range time.Tick(10 * time.Millisecond) {
		if child.HeapBytes() > maxMemory {
			os.Exit(exitMemory)
		}
		if child.CPUTime() > maxCPUTime {
			os.Exit(exitTime)
		}
	}
}

func inspectCode(r request) File {
	parsed, err := parseProgram(r.Path, r.Content)
	if err != nil {
		return unreadable(r, err.Error())
	}
	file := parsed.facts()
	if r.AsCommonJS {
		file.JavaScript = toCommonJS(file, r.Content)
	} else if isTypeScript(r.Path) {
		file.Imports = withTypeImports(file.Imports, r)
		if file.JavaScript, err = compile(r.Path, r.Content); err != nil {
			return unreadable(r, err.Error())
		}
	}
	if r.HasOriginal {
		file.Tests = &TestChange{Status: Extended}
	}
	if r.HasOriginal && !bytes.Equal(r.Content, r.Original) {
		if original, err := parseProgram(r.Path, r.Original); err != nil {
			file.Tests = &TestChange{Changed, "the supplied file does not parse, so the two cannot be compared"}
		} else {
			file.Tests = compareTests(readSuite(original), readSuite(parsed))
		}
	}
	return file
}
