package docker

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/docker/docker/client"
	"github.com/docker/go-connections/tlsconfig"
)

// endpoint is where an engine may be.
type endpoint struct {
	host string
	// origin is the setting that named it, or empty for one of the usual sockets.
	origin string
	// certificates is a folder with ca.pem, cert.pem and key.pem. Empty means no TLS.
	certificates string
	skipVerify   bool
}

// findEndpoints follows the docker command's order: DOCKER_HOST, DOCKER_CONTEXT, the current
// context. With none of them it gives those of the usual sockets that exist.
func findEndpoints() ([]endpoint, error) {
	home, _ := os.UserHomeDir()
	configDir := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		named := endpoint{host: host, origin: "DOCKER_HOST"}
		// Either variable turns on verified TLS. The client library would drop TLS, or its verification, unless both were set.
		if os.Getenv("DOCKER_TLS_VERIFY") != "" || os.Getenv("DOCKER_CERT_PATH") != "" {
			named.certificates = cmp.Or(os.Getenv("DOCKER_CERT_PATH"), configDir)
		}
		return []endpoint{named}, nil
	}

	var config struct{ CurrentContext string }
	_ = readJSON(filepath.Join(configDir, "config.json"), &config) // the docker command also goes on without it
	if name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.CurrentContext, "default"); name != "default" {
		named, err := readContext(configDir, name)
		return []endpoint{named}, err
	}
	return usualSockets(home), nil
}

func readContext(configDir, name string) (endpoint, error) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	var meta struct {
		Endpoints struct {
			Docker struct {
				Host          string
				SkipTLSVerify bool
			}
		}
	}
	if err := readJSON(filepath.Join(configDir, "contexts", "meta", id, "meta.json"), &meta); err != nil {
		return endpoint{}, fmt.Errorf("the Docker context %q cannot be read (%w); choose one from `docker context ls`, or set DOCKER_HOST", name, err)
	}
	named := endpoint{host: meta.Endpoints.Docker.Host, origin: "context " + name, skipVerify: meta.Endpoints.Docker.SkipTLSVerify}
	if dir := filepath.Join(configDir, "contexts", "tls", id, "docker"); exists(dir) || named.skipVerify {
		named.certificates = dir
	}
	return named, nil
}

func usualSockets(home string) []endpoint {
	if runtime.GOOS == "windows" {
		return []endpoint{{host: client.DefaultDockerHost}}
	}
	sockets := []string{"/var/run/docker.sock", filepath.Join(home, ".docker/run/docker.sock")}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		sockets = append(sockets, filepath.Join(dir, "docker.sock"), filepath.Join(dir, "podman/podman.sock"))
	}
	var found []endpoint
	for _, socket := range append(sockets, "/run/podman/podman.sock") {
		if filepath.IsAbs(socket) && exists(socket) {
			found = append(found, endpoint{host: "unix://" + socket})
		}
	}
	return found
}

func (e endpoint) String() string {
	host := e.host
	if address, err := url.Parse(host); err == nil && address.User != nil {
		host = address.Redacted()
	}
	if e.origin == "" {
		return host
	}
	return fmt.Sprintf("%s (from %s)", host, e.origin)
}

// connectTime is how long the engine may take to answer a new connection.
func (e endpoint) connectTime() time.Duration {
	if strings.HasPrefix(e.host, "ssh://") {
		return 4 * pingTime
	}
	return pingTime
}

func (e endpoint) client() (*client.Client, error) {
	var options []client.Opt
	switch scheme, _, _ := strings.Cut(e.host, "://"); scheme {
	case "unix", "npipe":
		options = append(options, client.WithHost(e.host))
	case "tcp":
		transport, err := e.transport()
		if err != nil {
			return nil, err
		}
		httpClient := &http.Client{Transport: transport, CheckRedirect: client.CheckRedirect}
		options = append(options, client.WithHTTPClient(httpClient), client.WithHost(e.host))
	case "ssh":
		dial, err := sshDialer(e.host)
		if err != nil {
			return nil, err
		}
		// The dialer ignores the address; this form keeps the client from looking for a proxy.
		options = append(options, client.WithHost("unix:///ssh"), client.WithDialContext(dial))
	default:
		return nil, errors.New("its address must start with unix://, tcp://, ssh:// or npipe://")
	}
	return client.NewClientWithOpts(append(options, client.WithAPIVersionNegotiation())...)
}

func (e endpoint) transport() (*http.Transport, error) {
	transport := &http.Transport{MaxIdleConnsPerHost: 6, IdleConnTimeout: 30 * time.Second}
	if e.certificates == "" {
		return transport, nil
	}
	optional := func(name string) string {
		if file := filepath.Join(e.certificates, name); exists(file) {
			return file
		}
		return ""
	}
	var err error
	transport.TLSClientConfig, err = tlsconfig.Client(tlsconfig.Options{
		CAFile: optional("ca.pem"), CertFile: optional("cert.pem"), KeyFile: optional("key.pem"),
		ExclusiveRootPools: true, InsecureSkipVerify: e.skipVerify,
	})
	return transport, err
}

func readJSON(file string, value any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
