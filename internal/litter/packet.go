package litter

import (
	"path"
	"slices"
)

// inPacket is shorter than the list for a candidate's work, since a packet may well hold a lock file or
// a log. Changing it changes the digest of every packet that holds such a file.
var inPacket = []string{
	".git", ".killpoint", "node_modules", "__pycache__", ".pytest_cache", ".idea", ".vscode",
	".DS_Store", "._*", "Thumbs.db", "desktop.ini", "*~", ".*.sw?", ".#*",
}

// InPacket reports whether a file or folder of that name is left out of a packet, and so of its digest.
func InPacket(name string) bool {
	return slices.ContainsFunc(inPacket, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
