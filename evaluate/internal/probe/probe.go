// Package probe talks to the small program that runs inside a submission's container, and holds
// that program's source. Nothing that it reports is trusted further than the docs say.
package probe

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"
)

//go:embed js
var scripts embed.FS

const (
	maxLineBytes = 24 << 20
	// maxReceivedBytes bounds the snapshots that one submission can make the harness hold.
	maxReceivedBytes = 32 << 20
	// The probe sends a heartbeat every second.
	maxSilence        = 30 * time.Second
	maxUnheardBeats   = 10
	outputLimitMiB    = 64
	entryPointInImage = "/work/probe/probe.cjs"
)

// Halt says that the program broke a limit or a rule of the container, which ends its grading.
type Halt struct{ Cause string }

func (h *Halt) Error() string { return "the program " + h.Cause }

// Lost says that the probe stopped answering. The sandbox or the program may be to blame.
type Lost struct{ Err error }

func (l *Lost) Error() string { return "the container stopped answering: " + l.Err.Error() }
func (l *Lost) Unwrap() error { return l.Err }

// Limits are those that the probe enforces itself.
type Limits struct {
	Seconds   int `json:"seconds"`
	Processes int `json:"processes"`
	OutputMiB int `json:"outputMiB"`
}

// Probe is a connection to one container. It is not safe for concurrent use.
type Probe struct {
	// NodeVersion is the version of Node in the container, such as "v20.20.2".
	NodeVersion string

	stream        io.ReadWriteCloser
	lines         *bufio.Reader
	key           string
	sent, heard   int
	receivedBytes int
	restart       bool
}

// Sources returns the probe's files by their path under js/.
var Sources = sync.OnceValue(func() map[string]string {
	sources := map[string]string{}
	_ = fs.WalkDir(scripts, "js", func(name string, _ fs.DirEntry, _ error) error {
		if text, err := scripts.ReadFile(name); err == nil {
			sources[name[len("js/"):]] = string(text)
		}
		return nil
	})
	return sources
})

// Command is what the container must be started with.
func Command() []string {
	return []string{"node", "--v8-pool-size=1", "-e", Sources()["bootstrap.cjs"]}
}

// Attach sends the probe its own source and waits until it is ready. No candidate code has run by then.
func Attach(stream io.ReadWriteCloser, limits Limits) (*Probe, error) {
	p := &Probe{stream: stream, lines: bufio.NewReaderSize(stream, 64<<10), key: rand.Text()}
	limits.OutputMiB = outputLimitMiB
	var ready struct{ Node string }
	err := p.exchange(map[string]any{"key": p.key, "limits": limits, "files": Sources(), "entry": entryPointInImage}, &ready)
	p.NodeVersion, p.sent = ready.Node, 0
	return p, err
}

// ResetLimits gives the submission its full time and output again, so that its tests cannot use up what a replay needs.
func (p *Probe) ResetLimits() {
	p.restart, p.receivedBytes = true, 0
}

func (p *Probe) send(request any) error {
	line, err := json.Marshal(request)
	if err != nil {
		return err
	}
	defer p.closeAfterSilence()()
	// The first line brings the key, before any candidate code has run.
	if p.heard > 0 {
		line = fmt.Appendf(nil, "%s %s", p.sign("harness", p.sent, line), line)
	}
	p.sent++
	if _, err := p.stream.Write(append(line, '\n')); err != nil {
		return &Lost{err}
	}
	return nil
}

func (p *Probe) exchange(request, answer any) error {
	if err := p.send(request); err != nil {
		return err
	}
	for unheard := 0; unheard < maxUnheardBeats; {
		body, err := p.receive()
		if err != nil {
			return err
		}
		if !bytes.HasPrefix(body, []byte(`{"type":"heartbeat"`)) {
			if json.Unmarshal(body, answer) != nil {
				return &Halt{Cause: "sent the probe a message that makes no sense"}
			}
			return nil
		}
		var beat struct{ Received int }
		if json.Unmarshal(body, &beat) != nil || beat.Received < p.sent {
			unheard++
		}
	}
	return &Lost{fmt.Errorf("a request did not arrive in %d s", maxUnheardBeats)}
}

// receive returns the next line's body, once its signature has shown that the probe wrote it.
func (p *Probe) receive() ([]byte, error) {
	defer p.closeAfterSilence()()
	var line []byte
	for {
		part, err := p.lines.ReadSlice('\n')
		line = append(line, part...)
		if len(line) > maxLineBytes {
			return nil, &Halt{Cause: "flooded the probe's channel to the harness"}
		}
		if err == nil {
			break
		}
		if err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it bare.
			return nil, &Lost{err}
		}
	}
	signature, body, _ := bytes.Cut(line[:len(line)-1], []byte(" "))
	if string(signature) != p.sign("probe", p.heard, body) || string(body) == `{"type":"tampered"}` {
		return nil, &Halt{Cause: "tampered with the probe's channel to the harness"}
	}
	p.heard++
	if p.receivedBytes += len(body); p.receivedBytes > maxReceivedBytes {
		return nil, &Halt{Cause: fmt.Sprintf("produced over %d MiB of calls and file changes", maxReceivedBytes>>20)}
	}
	return body, nil
}

// sign covers a line's sender and number too, so that none can be replayed, dropped or sent back.
func (p *Probe) sign(sender string, number int, body []byte) string {
	mac := hmac.New(sha256.New, []byte(p.key))
	fmt.Fprintf(mac, "%s %d %s", sender, number, body)
	return hex.EncodeToString(mac.Sum(nil))
}

// closeAfterSilence unblocks a read or write that hangs. It returns the function that calls this off.
func (p *Probe) closeAfterSilence() func() bool {
	return time.AfterFunc(maxSilence, func() { _ = p.stream.Close() }).Stop
}
