package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// A release build sets these: -ldflags "-X main.release=v1.2.3 -X main.releaseCommit=HASH".
var release, releaseCommit string

// version is the harness's version, which is also stored with every run.
func version() string {
	var built string
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		built = info.Main.Version
	}
	return cmp.Or(release, built, "devel")
}

// withCommit adds to a version the release's commit, or the one that Go records in a build from a checkout.
func withCommit(version string, info *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range cmp.Or(info, &debug.BuildInfo{}).Settings {
		settings[setting.Key] = setting.Value
	}
	switch commit := cmp.Or(releaseCommit, settings["vcs.revision"]); {
	case commit == "":
		return version
	case settings["vcs.modified"] == "true":
		return fmt.Sprintf("%s (commit %.12s, modified)", version, commit)
	default:
		return fmt.Sprintf("%s (commit %.12s)", version, commit)
	}
}
