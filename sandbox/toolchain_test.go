package sandbox_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"killpoint/internal/testenv"
	"killpoint/sandbox"
)

func TestTypeScriptAndVitest(t *testing.T) {
	if testing.Short() {
		t.Skip("the first run downloads packages")
	}
	t.Parallel()
	testenv.NeedProgram(t, "npm")
	forBothKinds(t, func(t *testing.T, kind string) {
		box, _ := open(t, kind)
		image := must(box.Prepare(t.Context(), sandbox.Runtime{
			PackageJSON: must(os.ReadFile("testdata/toolchain/package.json"))(t),
			PackageLock: must(os.ReadFile("testdata/toolchain/package-lock.json"))(t),
		}))(t)
		job := sandbox.Job{Collect: []string{"junit.xml"}, Files: map[string][]byte{
			"package.json":     []byte(`{"type": "module"}`),
			"vitest.config.ts": []byte(`import { defineConfig } from "vitest/config"; export default defineConfig({});`),
			"wrong.ts":         []byte(`const count: number = "one";`),
			"sum.test.ts":      []byte(`import { expect, test } from "vitest"; test("adds", () => expect(1 + (1 as number)).toBe(2));`),
		}}
		result := runShell(t, image, job, `
			echo >/node_modules/written || echo read-only
			tsc --noEmit --strict --lib es5 --skipLibCheck --typeRoots none wrong.ts
			vitest run --reporter=junit --outputFile=junit.xml`)

		output, report := string(result.Stdout), string(result.Files["junit.xml"])
		if result.Exit.Code != 0 || !strings.Contains(output, "read-only") || !strings.Contains(output, "TS2322") || !strings.Contains(report, `tests="1" failures="0"`) {
			t.Errorf("exit %+v\n%s%s%s", result.Exit, output, result.Stderr, report)
		}
	})
}

// serveNPMPackage has npm use a loopback registry with one package, whose command prints a greeting.
func serveNPMPackage(t *testing.T) (runtime sandbox.Runtime, downloads *atomic.Int32) {
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	for name, content := range map[string]string{
		"package.json": `{"name": "greet", "version": "1.0.0", "bin": {"greet": "greet.js"}, "scripts": {"install": "exit 1"}}`,
		"greet.js":     "#!/usr/bin/env node\nconsole.log('hello') // " + rand.Text(),
	} {
		check(t, archive.WriteHeader(&tar.Header{Name: "package/" + name, Size: int64(len(content)), Mode: 0o644}))
		must(archive.Write([]byte(content)))(t)
	}
	check(t, errors.Join(archive.Close(), zipped.Close()))
	sum := sha512.Sum512(tarball.Bytes())
	integrity := "sha512-" + base64.StdEncoding.EncodeToString(sum[:])

	downloads = &atomic.Int32{}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			downloads.Add(1)
			_, _ = w.Write(tarball.Bytes())
			return
		}
		fmt.Fprintf(w, `{"name": "greet", "versions": {"1.0.0": {"name": "greet", "version": "1.0.0",
			"dist": {"tarball": "http://%s/greet/-/greet-1.0.0.tgz", "integrity": %q}}}}`, r.Host, integrity)
	}))
	t.Cleanup(registry.Close)
	t.Setenv("npm_config_registry", registry.URL)
	t.Setenv("NPM_CONFIG_REGISTRY", registry.URL)
	t.Setenv("npm_config_cache", t.TempDir())
	t.Setenv("KILLPOINT_CACHE", t.TempDir())

	const wanted = `{"devDependencies": {"greet": "1.0.0"}}`
	lock := fmt.Appendf(nil, `{"lockfileVersion": 3, "packages": {"": %s, "node_modules/greet": {"version": "1.0.0",
		"integrity": %q, "dev": true, "hasInstallScript": true, "bin": {"greet": "greet.js"}}}}`, wanted, integrity)
	return sandbox.Runtime{PackageJSON: []byte(wanted), PackageLock: lock}, downloads
}

func TestToolchainIsInstalledOnce(t *testing.T) {
	testenv.NeedProgram(t, "npm")
	need(t, sandbox.Native)
	runtime, downloads := serveNPMPackage(t)
	t.Setenv("NODE_ENV", "production") // which would make npm leave the package out
	box, progress := open(t, sandbox.Native)
	var preparing errgroup.Group
	for range 3 {
		preparing.Go(func() error {
			_, err := box.Prepare(t.Context(), runtime)
			return err
		})
	}
	check(t, preparing.Wait())

	again, silent := open(t, sandbox.Native)
	result := runShell(t, must(again.Prepare(t.Context(), runtime))(t), sandbox.Job{}, "greet")
	if string(result.Stdout) != "hello\n" || downloads.Load() != 1 {
		t.Errorf("after %d downloads the command printed %s%s", downloads.Load(), result.Stdout, result.Stderr)
	}
	if !strings.Contains(progress.String(), "installing the toolchain") || silent.String() != "" {
		t.Errorf("progress was %q and then %q", progress, silent)
	}
}

func TestToolchainWithAStaleLock(t *testing.T) {
	testenv.NeedProgram(t, "npm")
	need(t, sandbox.Native)
	runtime, _ := serveNPMPackage(t)
	runtime.PackageJSON = []byte(`{"devDependencies": {"greet": "2.0.0"}}`)
	box, _ := open(t, sandbox.Native)
	_, err := box.Prepare(t.Context(), runtime)
	wantError(t, err, "npm could not install", "greet@2.0.0")
	for _, entry := range must(os.ReadDir(os.Getenv("KILLPOINT_CACHE")))(t) {
		if entry.IsDir() {
			t.Errorf("the cache keeps %s", entry.Name())
		}
	}
}

func TestToolchainByTheImagesNPM(t *testing.T) {
	npm := must(filepath.EvalSymlinks(testenv.NeedProgram(t, "npm")))(t)
	if filepath.Base(npm) != "npm-cli.js" {
		t.Skip("npm's own folder cannot be found from", npm)
	}
	box, progress := open(t, sandbox.Docker)
	base := must(box.Prepare(t.Context(), sandbox.Runtime{Programs: []string{"node", "mv"}}))(t)
	name := deriveImage(t, base, map[string]string{"/usr/npm": filepath.Dir(filepath.Dir(npm)), "/bin/npm": linkTo(t, "/usr/npm/bin/npm-cli.js")})

	runtime, _ := serveNPMPackage(t)
	runtime.Image = name
	t.Setenv("KILLPOINT_NETWORK", "host")
	path := os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	image, err := box.Prepare(t.Context(), runtime)
	t.Setenv("PATH", path)
	check(t, err)
	t.Cleanup(func() {
		docker(t, "rmi", strings.Fields(docker(t, "images", "-q", "--filter", "label=test="+name, "killpoint-toolchain"))[0])
	})

	result := runShell(t, image, sandbox.Job{}, "greet")
	if string(result.Stdout) != "hello\n" || !strings.Contains(progress.String(), "the image's npm") {
		t.Errorf("printed %s%s after %s", result.Stdout, result.Stderr, progress)
	}
}

func linkTo(t *testing.T, target string) string {
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(target, link))
	return link
}
