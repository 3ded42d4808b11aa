package hostroot

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// loadedLibrary matches a line of the loader's list: "libc.so.6 => /lib/libc.so.6 (0x7f00)".
var loadedLibrary = regexp.MustCompile(`(?m)^\s*(\S+) => (/.*) \(0x[0-9a-f]+\)$`)

// lateLibraries are parts of glibc that the loader does not list: glibc loads some later, and the native
// add-ons of a toolchain take the others for granted.
var lateLibraries = []string{
	"libgcc_s.so.1", "libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2",
	"libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1",
}

// addLibraries asks the program's own loader what it would load, which runs none of the program.
func (l layout) addLibraries(ctx context.Context, found program) error {
	list, err := outputOf(ctx, found.loader, "--list", found.file)
	if err != nil {
		return err
	}
	for _, plugin := range found.plugins {
		// A plugin whose library is missing does not work on the host either.
		more, _ := outputOf(ctx, found.loader, "--list", plugin)
		list += "\n" + more
	}
	if err := l.addFile(found.loader, found.loader); err != nil {
		return err
	}

	libraries := loadedLibrary.FindAllStringSubmatch(list, -1)
	systemDir := path.Dir(found.loader)
	for _, library := range libraries {
		if strings.HasPrefix(library[1], "libc.") {
			systemDir = path.Dir(library[2])
		}
	}
	for _, library := range libraries {
		name, file := path.Base(library[1]), path.Clean(library[2])
		if err := l.addFile(relocate(file), file); err != nil {
			return err
		}
		// The root has no ld.so.cache, but the loader always searches libc's folder.
		l.add(Entry{Path: path.Join(systemDir, name), Link: relocate(file)})
		if strings.HasPrefix(name, "libnode.") {
			l.addNodeBuiltins(file)
		}
		if strings.HasPrefix(name, "libicudata.") {
			_ = l.addFile("/usr/share/icu", "/usr/share/icu") // exists only where the library holds no data of its own
		}
	}
	for _, name := range lateLibraries {
		file := path.Join(systemDir, name)
		_ = l.addFile(file, file) // not every libc has them
	}
	return nil
}

func (l layout) addFile(inside, hostPath string) error {
	source, err := filepath.EvalSymlinks(hostPath)
	if err != nil {
		return err
	}
	l.add(Entry{Path: inside, Source: source})
	return nil
}
