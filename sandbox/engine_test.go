package sandbox_test

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"killpoint/internal/testenv"
	"killpoint/sandbox"
)

// relayEngine serves the test's engine at another address. disconnect ends that as a dying engine would.
func relayEngine(t *testing.T, listener net.Listener) (disconnect func()) {
	need(t, sandbox.Docker)
	network, address, _ := strings.Cut(os.Getenv("DOCKER_HOST"), "://")
	if network != "unix" {
		testenv.Missing(t, "an engine on a local socket")
	}
	gone := make(chan struct{})
	forward := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.(interface{ CloseWrite() error }).CloseWrite()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			engine, err := net.Dial(network, address)
			if err != nil {
				client.Close()
				continue
			}
			go forward(client, engine)
			go forward(engine, client)
			go func() {
				<-gone
				client.Close()
				engine.Close()
			}()
		}
	}()
	disconnect = sync.OnceFunc(func() {
		listener.Close()
		close(gone)
	})
	t.Cleanup(disconnect)
	return disconnect
}

func relayBySocket(t *testing.T) (host string, disconnect func()) {
	need(t, sandbox.Docker)
	socket := filepath.Join(t.TempDir(), "s")
	return "unix://" + socket, relayEngine(t, must(net.Listen("unix", socket))(t))
}

func writeFile(t *testing.T, name, content string) {
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, []byte(content), 0o755))
}

// talkThroughEngine shows that streams and their ends pass through whatever the environment names.
func talkThroughEngine(t *testing.T, described string) {
	box := must(sandbox.Open(t.Context(), sandbox.Options{}))(t)
	defer box.Close()
	if box.Kind() != sandbox.Docker || !strings.Contains(box.Describe(), described) {
		t.Fatalf("opened %s, want %s", box.Describe(), described)
	}
	echo := startEcho(t, must(box.Prepare(t.Context(), sandbox.Runtime{}))(t))
	check(t, echo.CloseStdin())
	if exit := must(echo.Wait(t.Context()))(t); exit.Code != 0 {
		t.Errorf("exit is %+v", exit)
	}
}

func TestEngineByContext(t *testing.T) {
	host, _ := relayBySocket(t)
	config := t.TempDir()
	writeFile(t, filepath.Join(config, "config.json"), `{"currentContext": "far"}`)
	writeFile(t, fmt.Sprintf("%s/contexts/meta/%x/meta.json", config, sha256.Sum256([]byte("far"))),
		fmt.Sprintf(`{"Name": "far", "Endpoints": {"docker": {"Host": %q}}}`, host))
	t.Setenv("DOCKER_CONFIG", config)
	t.Setenv("DOCKER_HOST", "")
	t.Setenv("DOCKER_CONTEXT", "")
	talkThroughEngine(t, host+" (from context far)")

	t.Setenv("DOCKER_CONTEXT", "typo")
	_, err := sandbox.Open(t.Context(), sandbox.Options{Kind: sandbox.Docker})
	wantError(t, err, `"typo"`, "docker context ls")
}

func TestEngineByTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // only lends its certificate
	lender.Close()
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: lender.TLS.Certificates}))(t)
	relayEngine(t, listener)
	certificates := t.TempDir()
	t.Setenv("DOCKER_HOST", "tcp://"+listener.Addr().String())
	t.Setenv("DOCKER_CERT_PATH", certificates)

	_, err := sandbox.Open(t.Context(), sandbox.Options{Kind: sandbox.Docker})
	wantError(t, err, "certificate")

	writeFile(t, filepath.Join(certificates, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	talkThroughEngine(t, listener.Addr().String())
}

// The ssh here is a script that checks its arguments and runs the remote command on this machine.
func TestEngineBySSH(t *testing.T) {
	testenv.NeedProgram(t, "docker")
	host, _ := relayBySocket(t)
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "ssh"), `#!/bin/sh
		case "$*" in *"-l grader -p 2222 -- far.invalid docker"*) ;; *) echo "Permission denied (publickey)." >&2; exit 255 ;; esac
		while [ "$1" != docker ]; do shift; done
		DOCKER_HOST=`+host+` exec "$@"`)
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("DOCKER_HOST", "ssh://grader@far.invalid:2222")
	talkThroughEngine(t, "ssh://grader@far.invalid:2222")

	t.Setenv("DOCKER_HOST", "ssh://stranger@far.invalid")
	_, err := sandbox.Open(t.Context(), sandbox.Options{Kind: sandbox.Docker})
	wantError(t, err, "Permission denied (publickey)")
}

func TestNamedEngineIsDead(t *testing.T) {
	need(t, sandbox.Native)
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "absent.sock"))
	_, err := sandbox.Open(t.Context(), sandbox.Options{Kind: sandbox.Docker})
	wantError(t, err, "absent.sock (from DOCKER_HOST) does not answer")

	box, progress := open(t, sandbox.Auto)
	if box.Kind() != sandbox.Native || !strings.Contains(progress.String(), "DOCKER_HOST") {
		t.Errorf("took %s, and said %q", box.Kind(), progress)
	}
}

func TestEngineIsLost(t *testing.T) {
	host, disconnect := relayBySocket(t)
	t.Cleanup(func() { removeOwnContainers(t) })
	t.Setenv("DOCKER_HOST", host)
	box, _ := open(t, sandbox.Docker)
	image := must(box.Prepare(t.Context(), sandbox.Runtime{}))(t)
	ran := make(chan error, 1)
	go func() {
		_, err := image.Run(t.Context(), sandbox.Job{Command: []string{"sh", "-c", "kill -STOP $$"}, Timeout: time.Hour})
		ran <- err
	}()
	echo := startEcho(t, image)
	check(t, box.Healthy(t.Context()))

	disconnect()
	_, readErr := echo.Read(make([]byte, 1))
	_, waitErr := echo.Wait(t.Context())
	_, startErr := image.Start(t.Context(), sandbox.Spec{Command: []string{"node"}})
	for _, err := range []error{readErr, waitErr, startErr, <-ran, box.Healthy(t.Context()), echo.Close()} {
		wantError(t, err, host)
	}
}

func removeOwnContainers(t *testing.T) {
	eventually(t, testTimeout, "the lost containers are removed", func() bool {
		none := true
		for line := range strings.Lines(docker(t, "ps", "--all", "--format", `{{.ID}} {{.Label "killpoint.owner"}}`)) {
			if strings.Contains(line, fmt.Sprintf(".%d.", os.Getpid())) {
				none = false
				_ = exec.Command("docker", "rm", "--force", strings.Fields(line)[0]).Run() // a removal may be under way
			}
		}
		return none
	})
}
