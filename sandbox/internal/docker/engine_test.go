package docker

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"killpoint/sandbox/internal/backend"
)

// openMock serves the tests of failures that a real engine cannot be made to show.
func openMock(t *testing.T, routes *http.ServeMux, info string) backend.Backend {
	routes.HandleFunc("/_ping", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Api-Version", "1.41") })
	routes.HandleFunc("/v1.41/info", answer(info))
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	t.Setenv("DOCKER_HOST", "tcp://"+server.Listener.Addr().String())
	t.Setenv("DOCKER_TLS_VERIFY", "")
	t.Setenv("DOCKER_CERT_PATH", "")
	e, err := Open(t.Context(), func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func answer(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func TestGuardsThatTheEngineLacksAreReported(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("/v1.41/images/mock/json", answer(`{"Id": "sha256:1"}`))
	prepared, err := openMock(t, routes, `{"OSType": "linux"}`).Prepare(t.Context(), backend.Runtime{Image: "mock"})
	if err != nil {
		t.Fatal(err)
	}
	warnings := strings.Join(prepared.Warnings(), "\n")
	for _, want := range []string{"memory limit", "process limit", "seccomp"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no word of the %s in %q", want, warnings)
		}
	}
}

func TestPullThatFailsHalfWay(t *testing.T) {
	t.Setenv("KILLPOINT_PULL", "missing")
	for _, line := range []string{`{"error": "disk full"}`, `{"errorDetail": {"message": "disk full"}}`} {
		routes := http.NewServeMux()
		routes.HandleFunc("/v1.41/images/create", answer(`{"status": "Pulling"}`+"\n"+line))
		_, err := openMock(t, routes, `{"OSType": "linux"}`).Prepare(t.Context(), backend.Runtime{Image: "mock"})
		if err == nil || !strings.Contains(err.Error(), "disk full") {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func TestSweepOfAnotherMachineGoesByTheEnginesClock(t *testing.T) {
	now := time.Date(2001, 1, 1, 12, 0, 0, 0, time.UTC)
	cases := map[string]struct {
		state string
		age   time.Duration
	}{
		"long-ended": {"exited", 2 * time.Minute}, "just-ended": {"exited", time.Second},
		"being-filled": {"created", 10 * time.Minute}, "long-running": {"running", 48 * time.Hour},
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1.41/containers/json", func(w http.ResponseWriter, _ *http.Request) {
		var list []any
		for id, c := range cases {
			list = append(list, map[string]any{"Id": id, "State": c.state, "Labels": map[string]string{ownerLabel: "elsewhere.1.1"}})
		}
		_ = json.NewEncoder(w).Encode(list)
	})
	routes.HandleFunc("GET /v1.41/containers/{id}/json", func(w http.ResponseWriter, r *http.Request) {
		then := now.Add(-cases[r.PathValue("id")].age).Format(time.RFC3339)
		fmt.Fprintf(w, `{"Created": %q, "State": {"FinishedAt": %[1]q}}`, then)
	})
	removals := make(chan string, len(cases))
	routes.HandleFunc("DELETE /v1.41/containers/{id}", func(_ http.ResponseWriter, r *http.Request) { removals <- r.PathValue("id") })

	openMock(t, routes, fmt.Sprintf(`{"OSType": "linux", "SystemTime": %q}`, now.Format(time.RFC3339)))
	close(removals)
	var removed []string
	for id := range removals {
		removed = append(removed, id)
	}
	if !slices.Equal(removed, []string{"long-ended"}) {
		t.Errorf("removed %v", removed)
	}
}

func TestRemovalOutlastsAPassingError(t *testing.T) {
	for refusals, wantRemoved := range map[int]bool{1: true, removeTries: false} {
		routes := http.NewServeMux()
		routes.HandleFunc("DELETE /v1.41/containers/ending", func(w http.ResponseWriter, _ *http.Request) {
			if refusals--; refusals >= 0 {
				http.Error(w, "container not running", http.StatusInternalServerError)
			}
		})
		err := openMock(t, routes, `{"OSType": "linux"}`).(*engine).remove("ending")
		if (err == nil) != wantRemoved {
			t.Errorf("want removed to be %t, got the error %v", wantRemoved, err)
		}
	}
}
