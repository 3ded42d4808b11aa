// Package protocol is the wire between the search and a process in the container, as docs/protocol.md specifies it.
// It writes the search's inputs as lines of JSON, and reads the process's turns back.
package protocol

import (
	"encoding/json"
	"fmt"

	"killpoint/evaluate/internal/search"
)

// Host starts processes of the program.
type Host interface {
	Launch() (Channel, error)
	// Capacity is how many may be alive at once.
	Capacity() int
}

// Channel leads to one process.
type Channel interface {
	// Send sends a message with so many inputs, and returns the answer: a JSON array with a turn for each input that was taken.
	Send(message []byte, inputs int) ([]byte, error)
	Kill() error
}

// Packet is what every process is told of its packet.
type Packet struct {
	Format int
	Main   string
	Seed   int64
}

// NewLauncher lets a search run a host's processes. It is not safe for concurrent use.
func NewLauncher(host Host, packet Packet) search.Launcher {
	main, _ := json.Marshal(packet.Main) // a string always can be
	return &launcher{
		host:        host,
		seed:        int32(packet.Seed),
		startFields: fmt.Sprintf(`"format":%d,"main":%s`, packet.Format, main),
		turns:       map[string]*search.Turn{},
		quoted:      map[*search.Turn][]byte{},
	}
}

type launcher struct {
	host Host
	seed int32
	// startFields go into the first input of every process.
	startFields string
	// turns holds each turn by its text, and quoted that text as a JSON string, since the same few come again and again.
	turns  map[string]*search.Turn
	quoted map[*search.Turn][]byte
	// buffer is kept to save allocating.
	buffer []byte
}

func (l *launcher) Capacity() int { return l.host.Capacity() }

func (l *launcher) Launch() (search.Process, error) {
	channel, err := l.host.Launch()
	if err != nil {
		return nil, err
	}
	return process{channel, l}, nil
}

func (l *launcher) Size(input search.Input) int {
	l.buffer = l.appendContent(l.buffer[:0], input)
	return len(l.buffer)
}

type process struct {
	Channel
	launcher *launcher
}

func (p process) Step(batch *search.Batch) (int, *search.Turn, error) {
	answer, err := p.Send(p.launcher.encode(batch), len(batch.Inputs))
	if err != nil {
		return 0, nil, err
	}
	return p.launcher.decode(answer, batch)
}
