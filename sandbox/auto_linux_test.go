package sandbox_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"killpoint/sandbox"
)

// engineWithOptions serves the test's engine at a new address, gives each container more security options, and counts them.
func engineWithOptions(t *testing.T, options string) (created *atomic.Int32) {
	need(t, sandbox.Docker)
	network, address, _ := strings.Cut(os.Getenv("DOCKER_HOST"), "://")
	created = &atomic.Int32{}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial(network, address) }},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "engine"
			if strings.HasSuffix(r.In.URL.Path, "/containers/create") {
				created.Add(1)
				body, _ := io.ReadAll(r.In.Body)
				body = bytes.Replace(body, []byte(`"SecurityOpt":[`), []byte(`"SecurityOpt":[`+options), 1)
				r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			}
		},
	})
	t.Cleanup(proxy.Close)
	t.Setenv("DOCKER_HOST", "tcp://"+proxy.Listener.Addr().String())
	t.Setenv("KILLPOINT_CACHE", t.TempDir())
	return created
}

// asSnapDocker fails a container's first exec, as AppArmor does under the snap of Docker.
var asSnapDocker = fmt.Sprintf("%q,", `seccomp={"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [{"names": ["execve"], "action": "SCMP_ACT_ERRNO"}]}`)

func TestAutoProvesAnEngineOnce(t *testing.T) {
	created := engineWithOptions(t, "")
	for range 2 {
		if box, _ := open(t, sandbox.Auto); box.Kind() != sandbox.Docker || created.Load() != 1 {
			t.Fatalf("took %s after %d trials", box.Kind(), created.Load())
		}
	}
}

func TestAutoPassesOverAnEngineThatRunsNothing(t *testing.T) {
	need(t, sandbox.Native)
	engineWithOptions(t, asSnapDocker)
	if box, progress := open(t, sandbox.Auto); box.Kind() != sandbox.Native || !strings.Contains(progress.String(), "operation not permitted") {
		t.Errorf("took %s, and said %q", box.Kind(), progress)
	}
}

// Ubuntu 24.04 lets a user make a namespace, and then refuses whatever needs a capability in it.
func TestEachSandboxHasItsRemedyOnUbuntuWithSnapDocker(t *testing.T) {
	need(t, sandbox.Native)
	engineWithOptions(t, asSnapDocker)
	refuseMounts := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_MOUNT, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	// The filter binds this thread, which ends with the test, and the processes that it starts.
	runtime.LockOSThread()
	program := unix.SockFprog{Len: uint16(len(refuseMounts)), Filter: &refuseMounts[0]}
	check(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Fatal(errno)
	}
	harness := exec.Command(must(os.Executable())(t), "tag")
	harness.Env = append(os.Environ(), harnessVariable+"=auto")
	output, err := harness.CombinedOutput()
	wantError(t, fmt.Errorf("%w: %s", err, output), "no sandbox is available", "snap of Docker", "permission denied", "user namespaces")
}
