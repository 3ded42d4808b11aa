//go:build unix && !linux

package proctree

// These systems hand orphans to init, so only the command's process group is ended.

func adoptOrphans() {}

func killOrphans() {}
