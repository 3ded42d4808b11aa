//go:build unix && !linux

package proctree

import "os"

func executable() (string, error) { return os.Executable() }

// These systems hand orphans to init, so only the command's process group is ended.

func adoptOrphans() {}

func killOrphans() {}
