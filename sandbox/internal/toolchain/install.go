package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"killpoint/sandbox/internal/backend"
)

// InstallTime bounds one run of npm.
const InstallTime = 10 * time.Minute

// ErrNoNPM means that the toolchain is not cached and that the host cannot install it.
var ErrNoNPM = errors.New("npm is not on PATH, and the packet's toolchain needs it once; install npm, or use Docker with the packet's image")

// Install gives the toolchain's node_modules folder in the cache, which the host's npm fills on first use.
func (t *Toolchain) Install(ctx context.Context, platform Platform, progress func(string)) (string, error) {
	cache, err := backend.CacheDir()
	if err != nil {
		return "", err
	}
	name := "toolchain-" + t.Digest(fmt.Sprint(platform))
	dir := filepath.Join(cache, name)
	if modules, err := filepath.EvalSymlinks(dir); err == nil {
		return modules, nil
	}
	// On Windows npm writes commands that Linux cannot run.
	if _, err := exec.LookPath("npm"); err != nil || runtime.GOOS == "windows" {
		return "", ErrNoNPM
	}

	progress(fmt.Sprintf("installing the toolchain with npm (once): %s", t.Name))
	unlock, err := backend.Lock(ctx, name)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(dir); err != nil {
		if err := t.installAt(ctx, dir, platform); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(dir)
}

// installAt works in a folder beside dir and renames the result, so that dir is whole if it exists.
func (t *Toolchain) installAt(ctx context.Context, dir string, platform Platform) error {
	// A killed harness leaves its folder, and its npm may still be writing there.
	stale, _ := filepath.Glob(dir + ".partial-*")
	for _, leftover := range stale {
		_ = os.RemoveAll(leftover)
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for name, content := range t.Files {
		if err := os.WriteFile(filepath.Join(work, name), content, 0o644); err != nil {
			return err
		}
	}
	if err := runNPM(ctx, work, platform); err != nil {
		return err
	}
	modules := filepath.Join(work, "node_modules")
	if err := errors.Join(os.MkdirAll(modules, 0o755), openToAll(modules)); err != nil {
		return err
	}
	return os.Rename(modules, dir)
}

func runNPM(ctx context.Context, dir string, platform Platform) error {
	inNodeSpelling := map[string]string{"amd64": "x64", "386": "ia32", "ppc64le": "ppc64"}
	cpu, libc := cmp.Or(inNodeSpelling[platform.Architecture], platform.Architecture), "glibc"
	if platform.Musl {
		libc = "musl"
	}
	limited, cancel := context.WithTimeout(ctx, InstallTime)
	defer cancel()
	output := backend.NewOutput()
	cmd := exec.CommandContext(limited, "npm", append(Arguments(), "--os=linux", "--cpu="+cpu, "--libc="+libc)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, output, output, time.Second
	// Node would leave its compile cache in the temporary folder.
	cmd.Env = append(os.Environ(), "NODE_DISABLE_COMPILE_CACHE=1")
	err := cmd.Run()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return Failure(err, output.String())
}

// openToAll undoes a strict umask, since the container's user need not be the one who installed.
func openToAll(dir string) error {
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Mode()&0o100 != 0 {
			return os.Chmod(file, 0o755)
		}
		return os.Chmod(file, 0o644)
	})
}
