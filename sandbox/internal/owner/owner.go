// Package owner names the harness that made a container, so that a later one can tell
// leftovers from the containers of a run that is still going.
package owner

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
)

// State is what can be known here about another harness.
type State int

// The states of a harness.
const (
	// Unknown is a harness on another machine or in another pid namespace.
	Unknown State = iota
	Alive
	Dead
)

// pidSpace identifies the set of processes among which this one's pid has a meaning.
var pidSpace = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(machine()))
	return fmt.Sprintf("%x", sum[:6])
})

// Self names this process, in letters, digits and two dots.
var Self = sync.OnceValue(func() string {
	return fmt.Sprintf("%s.%d.%s", pidSpace(), os.Getpid(), startTime(os.Getpid()))
})

// Check tells whether the harness that Self gave this name to is still running.
func Check(name string) State {
	parts := strings.Split(name, ".")
	if len(parts) != 3 || parts[0] != pidSpace() {
		return Unknown
	}
	pid, err := strconv.Atoi(parts[1])
	if err != nil || pid <= 0 {
		return Unknown
	}
	if running(pid, parts[2]) {
		return Alive
	}
	return Dead
}
