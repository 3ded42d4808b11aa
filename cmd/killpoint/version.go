package main

import (
	"cmp"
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
