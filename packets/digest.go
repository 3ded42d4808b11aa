package packets

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// graderVersion is part of every digest. Raise it when a change to the judging that packets share
// can change a verdict, so that scores from before and after are not pooled.
const graderVersion = 2

func digest(files map[string][]byte, variation string) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "grader %d\nvariation %d %s\n", graderVersion, len(variation), variation)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		// The lengths keep two different folders from writing the same bytes.
		fmt.Fprintf(hash, "file %d %s %d\n", len(path), path, len(files[path]))
		hash.Write(files[path])
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
