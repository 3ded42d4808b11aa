package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"killpoint/internal/text"
	"killpoint/sandbox/internal/backend"
)

// sshDialer reaches an engine as the docker command does: through a docker command at the far end.
// docker/cli's connhelper would do this too, but it hands ssh a user name such as CORP\ann in literal quotes.
func sshDialer(host string) (func(context.Context, string, string) (net.Conn, error), error) {
	address, err := url.Parse(host)
	if err != nil || address.Hostname() == "" || strings.Trim(address.Path, "/") != "" {
		return nil, errors.New("its address must be of the form ssh://[USER@]HOST[:PORT]")
	}
	// Many connections are opened at once, so none may ask for a password.
	args := []string{"-T", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=5"}
	if user := address.User.Username(); user != "" {
		args = append(args, "-l", user)
	}
	if port := address.Port(); port != "" {
		args = append(args, "-p", port)
	}
	args = append(args, "--", address.Hostname(), "docker", "system", "dial-stdio")
	return func(context.Context, string, string) (net.Conn, error) {
		return dialCommand(exec.Command("ssh", args...))
	}, nil
}

// commandConn is a connection made of a command's stdin and stdout. It has no deadlines.
type commandConn struct {
	process *os.Process
	stdin   io.WriteCloser
	stdout  io.Reader
	stderr  *text.Ends
	wait    func() error
}

func dialCommand(cmd *exec.Cmd) (net.Conn, error) {
	c := &commandConn{stderr: backend.NewOutput(), wait: sync.OnceValue(cmd.Wait)}
	cmd.Stderr, cmd.WaitDelay = c.stderr, time.Second
	var err error
	if c.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if c.stdout, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c.process = cmd.Process
	return c, nil
}

func (c *commandConn) Read(p []byte) (int, error) {
	n, err := c.stdout.Read(p)
	return n, c.explain(err)
}

func (c *commandConn) Write(p []byte) (int, error) {
	n, err := c.stdin.Write(p)
	if errors.Is(err, os.ErrClosed) {
		return n, err
	}
	return n, c.explain(err)
}

// explain replaces the error of a broken pipe with ssh's own complaint, if it has one.
func (c *commandConn) explain(err error) error {
	if err == nil {
		return nil
	}
	if failure := c.wait(); failure != nil && !errors.Is(failure, exec.ErrWaitDelay) {
		return fmt.Errorf("ssh: %w: %s", failure, strings.TrimSpace(c.stderr.String()))
	}
	return err
}

func (c *commandConn) CloseWrite() error { return c.stdin.Close() }

func (c *commandConn) Close() error {
	_ = c.process.Kill() // fails only if it has ended
	_ = c.wait()
	return nil
}

func (c *commandConn) LocalAddr() net.Addr              { return &net.UnixAddr{Name: "ssh", Net: "unix"} }
func (c *commandConn) RemoteAddr() net.Addr             { return c.LocalAddr() }
func (c *commandConn) SetDeadline(time.Time) error      { return nil }
func (c *commandConn) SetReadDeadline(time.Time) error  { return nil }
func (c *commandConn) SetWriteDeadline(time.Time) error { return nil }
