// Package toolchain installs a packet's npm packages from their lock file, once, with no
// install scripts and no submitted code present.
package toolchain

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Toolchain is a package.json and its lock file, reduced to packages of the user's registry.
type Toolchain struct {
	// Files holds package.json and package-lock.json, as npm is to see them.
	Files map[string][]byte
	// Name lists the packages asked for.
	Name string
}

// Platform is the container's, which need not be the host's.
type Platform struct {
	// Architecture is in Go's spelling.
	Architecture string
	Musl         bool
}

// dependencies are the fields by which one package asks for others.
type dependencies struct {
	Dependencies         map[string]string `json:"dependencies,omitempty"`
	DevDependencies      map[string]string `json:"devDependencies,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
	PeerDependencies     map[string]string `json:"peerDependencies,omitempty"`
	// Overrides can nest in npm; only the flat form is read.
	Overrides map[string]string `json:"overrides,omitempty"`
}

var (
	// registryRange is a version range or a tag, perhaps under another name: never a path, a URL or a repository.
	registryRange = regexp.MustCompile(`^(npm:(@[\w.-]+/)?\w[\w.-]*@)?([\w^~<>=*][\w^~<>=*|. +-]*)?$`)
	archiveName   = regexp.MustCompile(`(?i)\.(tgz|tar|tar\.gz)$`)
	exactVersion  = regexp.MustCompile(`^\d+\.\d+\.\d+[\w.+-]*$`)
)

// New checks the two files. They may be a stranger's, and npm would follow them to any folder
// of the host, any URL, or a repository whose scripts it runs.
func New(packageJSON, packageLock []byte) (*Toolchain, error) {
	if len(packageJSON) == 0 || len(packageLock) == 0 {
		return nil, errors.New("a toolchain needs both package.json and package-lock.json; `npm install --package-lock-only` writes the second")
	}
	var wanted dependencies
	err := json.Unmarshal(packageJSON, &wanted)
	if err == nil {
		err = wanted.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the toolchain's package.json: %w", err)
	}
	manifest, err := json.Marshal(wanted)
	if err != nil {
		return nil, err
	}
	lock, err := cleanLock(packageLock)
	if err != nil {
		return nil, fmt.Errorf("the toolchain's package-lock.json: %w", err)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(wanted.Dependencies)), maps.Keys(wanted.DevDependencies))
	slices.Sort(names)
	return &Toolchain{
		Files: map[string][]byte{"package.json": manifest, "package-lock.json": lock},
		Name:  strings.Join(names, ", "),
	}, nil
}

func (d dependencies) check() error {
	for _, ranges := range []map[string]string{d.Dependencies, d.DevDependencies, d.OptionalDependencies, d.PeerDependencies, d.Overrides} {
		for name, wanted := range ranges {
			if !registryRange.MatchString(wanted) || archiveName.MatchString(wanted) {
				return fmt.Errorf("%q asks for %q, but a toolchain takes only versions from the npm registry", name, wanted)
			}
		}
	}
	return nil
}

// cleanLock drops each download address, so that npm asks the user's own registry and checks the hash.
func cleanLock(data []byte) ([]byte, error) {
	var lock struct {
		Version  int                                   `json:"lockfileVersion"`
		Packages map[string]map[string]json.RawMessage `json:"packages"`
	}
	if err := json.Unmarshal(data, &lock); err != nil {
		return nil, err
	}
	if lock.Version < 2 || len(lock.Packages) == 0 {
		return nil, errors.New("it is in a format older than npm 7's; write it again with `npm install --package-lock-only`")
	}
	lock.Version = 3
	for place, fields := range lock.Packages {
		delete(fields, "resolved")
		delete(fields, "workspaces")
		if err := checkLocked(place, fields); err != nil {
			return nil, err
		}
	}
	return json.Marshal(lock)
}

func checkLocked(place string, fields map[string]json.RawMessage) error {
	// Fields are read by their exact names, as npm reads them; a struct would match any case.
	var locked dependencies
	var version, integrity string
	var link, bundled bool
	for name, value := range map[string]any{
		"version": &version, "integrity": &integrity, "link": &link, "inBundle": &bundled,
		"dependencies": &locked.Dependencies, "devDependencies": &locked.DevDependencies,
		"optionalDependencies": &locked.OptionalDependencies, "peerDependencies": &locked.PeerDependencies,
	} {
		if raw, present := fields[name]; present {
			if err := json.Unmarshal(raw, value); err != nil {
				return fmt.Errorf("%q: %s: %w", place, name, err)
			}
		}
	}
	switch {
	case place == "":
	case !strings.HasPrefix(place, "node_modules/") || !fs.ValidPath(place) || link || !exactVersion.MatchString(version) || archiveName.MatchString(version):
		return fmt.Errorf("%q is not a package from the npm registry, and a toolchain takes nothing else", place)
	case integrity == "" && !bundled:
		return fmt.Errorf("%q has no integrity hash; write the file again with `npm install --package-lock-only`", place)
	}
	return locked.check()
}

// Digest identifies the toolchain as installed for a target, such as a platform or an image.
func (t *Toolchain) Digest(target string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "1 %q %q %q", target, t.Files["package.json"], t.Files["package-lock.json"]))
	return fmt.Sprintf("%x", sum[:8])
}

// Arguments make npm install exactly the lock file, whatever the user's settings leave out.
func Arguments() []string {
	return []string{"ci", "--ignore-scripts", "--include=dev", "--include=optional", "--include=peer", "--bin-links",
		"--no-audit", "--no-fund", "--no-update-notifier", "--prefer-offline", "--loglevel=error", "--fetch-retries=1"}
}

// Failure explains a failed installation by the start of what npm said.
func Failure(cause error, output string) error {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return fmt.Errorf("npm could not install the toolchain (%w); it needs the npm registry once, and a lock file that matches package.json:\n  %s",
		cause, strings.Join(lines[:min(len(lines), 8)], "\n  "))
}
