package sandbox_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"killpoint/internal/testenv"
	"killpoint/sandbox"
)

// docker runs the docker command, as a witness that shares no code with the sandbox.
func docker(t *testing.T, args ...string) string {
	t.Helper()
	var complaint strings.Builder
	cmd := exec.Command(testenv.NeedProgram(t, "docker"), args...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("docker %s: %v: %s", args[0], err, &complaint)
	}
	return strings.TrimSpace(string(output))
}

func tagOf(image *sandbox.Image) string { return strings.Fields(image.Name())[0] }

// deriveImage makes an image of base with some host files, by their place in it, and some Dockerfile lines.
func deriveImage(t *testing.T, base *sandbox.Image, files map[string]string, lines ...string) string {
	t.Helper()
	name := "killpoint-test:" + strings.ToLower(rand.Text())
	container := docker(t, "create", tagOf(base), "sh")
	defer docker(t, "rm", container)
	for inside, file := range files {
		docker(t, "cp", file, container+":"+inside)
	}
	args := []string{"commit", "--change", "LABEL test=" + name}
	for _, line := range lines {
		args = append(args, "--change", line)
	}
	docker(t, append(args, container, name)...)
	t.Cleanup(func() { _ = exec.Command("docker", "rmi", name).Run() })
	return name
}

func TestImageOfTheUsers(t *testing.T) {
	box, _ := open(t, sandbox.Docker)
	// The default image, if it has been pulled, keeps Node in another folder.
	base := must(box.Prepare(t.Context(), sandbox.Runtime{Programs: []string{"node", "mv"}}))(t)
	name := deriveImage(t, base, nil, "ENV OWN=kept PATH=/opt/own:/usr/bin", "VOLUME /data", `ENTRYPOINT ["false"]`, "USER 0")
	image := must(box.Prepare(t.Context(), sandbox.Runtime{Image: name}))(t)

	offline := runShell(t, image, sandbox.Job{}, `echo "$PATH,$OWN,$HOME"; echo >/data/file || echo sealed`)
	if string(offline.Stdout) != "/opt/own:/usr/bin,,\nsealed\n" {
		t.Errorf("a job printed %s%s", offline.Stdout, offline.Stderr)
	}

	// The agent calls while its container exists, which is when the engine could show the key.
	t.Setenv("KILLPOINT_NETWORK", "host")
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		record := docker(t, "inspect", docker(t, "ps", "-q", "--filter", "ancestor="+name))
		fmt.Fprint(w, r.URL.Path, " ", strings.Contains(record, "sk-canary"))
	}))
	defer endpoint.Close()
	agent := runShell(t, image, sandbox.Job{Network: true, Env: []string{"KEY=sk-canary", "URL=" + endpoint.URL}}, `
		echo >"$HOME/settings" && echo "$OWN"
		node -e 'fetch(process.env.URL + "/" + process.env.KEY).then((reply) => reply.text()).then(console.log)'`)
	if string(agent.Stdout) != "kept\n/sk-canary false\n" {
		t.Errorf("an agent printed %s%s", agent.Stdout, agent.Stderr)
	}
}

func startRegistry(t *testing.T) (address string) {
	program := testenv.NeedProgram(t, "docker-registry")
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	address = listener.Addr().String()
	check(t, listener.Close())
	config := filepath.Join(t.TempDir(), "config.yml")
	check(t, os.WriteFile(config, fmt.Appendf(nil, "version: 0.1\nstorage: {inmemory: {}}\nhttp: {addr: %q}\n", address), 0o644))
	startProgram(t, exec.Command(program, "serve", config))
	eventually(t, testTimeout, "the registry listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

func TestPull(t *testing.T) {
	box, progress := open(t, sandbox.Docker)
	registry := startRegistry(t)
	shell := must(box.Prepare(t.Context(), sandbox.Runtime{Programs: []string{"sh"}}))(t)
	name := registry + "/shell:1"
	docker(t, "tag", deriveImage(t, shell, nil), name)
	docker(t, "push", name)
	docker(t, "rmi", name)

	_, err := box.Prepare(t.Context(), sandbox.Runtime{Image: name})
	wantError(t, err, name, "KILLPOINT_PULL is never")

	t.Setenv("KILLPOINT_PULL", "missing")
	image := must(box.Prepare(t.Context(), sandbox.Runtime{Image: name}))(t)
	t.Cleanup(func() { docker(t, "rmi", name) })
	must(box.Prepare(t.Context(), sandbox.Runtime{Image: name}))(t)
	if result := runShell(t, image, sandbox.Job{}, "echo pulled"); string(result.Stdout) != "pulled\n" || image.Name() != name {
		t.Errorf("%s printed %s%s", image.Name(), result.Stdout, result.Stderr)
	}
	if strings.Count(progress.String(), "pulling "+name) != 1 {
		t.Errorf("progress was %s", progress)
	}

	// A wrong name is an error even where the host's programs could stand in.
	_, err = box.Prepare(t.Context(), sandbox.Runtime{Image: registry + "/shell:2", Programs: []string{newProgram(t)}})
	wantError(t, err, "shell:2", "docker pull")
}

// newProgram puts a program on PATH that no earlier image can have.
func newProgram(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "dash"), must(os.ReadFile("/bin/sh"))(t), 0o755))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return "dash"
}

func TestRegistryThatDoesNotAnswer(t *testing.T) {
	box, progress := open(t, sandbox.Docker)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	var calls atomic.Int32
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			calls.Add(1)
			_, _ = io.WriteString(conn, "nonsense\r\n\r\n")
			conn.Close()
		}
	}()
	t.Setenv("KILLPOINT_PULL", "missing")
	runtime := sandbox.Runtime{Image: listener.Addr().String() + "/shell:1", Programs: []string{newProgram(t)}}

	image := must(box.Prepare(t.Context(), runtime))(t)
	t.Cleanup(func() { docker(t, "rmi", tagOf(image)) })
	if result := runShell(t, image, sandbox.Job{}, "dash -c 'echo offline'"); string(result.Stdout) != "offline\n" {
		t.Errorf("printed %s%s", result.Stdout, result.Stderr)
	}
	if !strings.Contains(image.Name(), "host dash") || !strings.Contains(progress.String(), "was not pulled") {
		t.Errorf("took %s, and said %s", image.Name(), progress)
	}

	first := calls.Load()
	again := must(box.Prepare(t.Context(), runtime))(t)
	warning := runtime.Image + " was not pulled, so the host dash stands in"
	if said := fmt.Sprint(progress, image.Warnings(), again.Warnings()); strings.Count(said, warning) != 4 {
		t.Errorf("want each start to say so, in its progress and its warnings; got %s", said)
	}
	if first == 0 || calls.Load() != first {
		t.Errorf("the registry had %d calls, and %d after the second start", first, calls.Load())
	}
}

func TestSweepSparesOtherMachines(t *testing.T) {
	t.Parallel()
	image := nodeImage(t, sandbox.Docker)
	container := docker(t, "create", "--label", "killpoint.owner=elsewhere.4000000.1", tagOf(image), "sh")
	defer docker(t, "rm", container)
	open(t, sandbox.Docker)
	if docker(t, "ps", "-aq", "--filter", "id="+container) == "" {
		t.Error("another machine's new container was removed")
	}
}
