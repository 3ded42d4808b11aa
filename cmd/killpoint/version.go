package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// release is set by a release build: -ldflags "-X main.release=v1.2.3".
var release string

// version is the harness's version, which is also stored with every run.
func version() string {
	var built string
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		built = info.Main.Version
	}
	return cmp.Or(release, built, "devel")
}

// withCommit adds to a version the commit that Go records in a build from a checkout.
func withCommit(version string, info *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range cmp.Or(info, &debug.BuildInfo{}).Settings {
		settings[setting.Key] = setting.Value
	}
	switch commit := settings["vcs.revision"]; {
	case commit == "":
		return version
	case settings["vcs.modified"] == "true":
		return fmt.Sprintf("%s (commit %.12s, modified)", version, commit)
	default:
		return fmt.Sprintf("%s (commit %.12s)", version, commit)
	}
}
