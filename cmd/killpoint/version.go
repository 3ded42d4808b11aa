package main

import "runtime/debug"

// release is set by a release build: -ldflags "-X main.release=v1.2.3".
var release string

// version is the harness's version, which is also stored with every run.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
