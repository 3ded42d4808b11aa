package patch

import (
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"killpoint/packets"
)

func cleanPath(name string) (string, error) {
	if strings.Contains(name, "..") || path.IsAbs(name) {
		return "", refuse(UnsafePath, "%q is outside the repository", name)
	}
	return path.Clean(name), nil
}

// FromReply reads fenced whole files, each under a line with its path. An error is a *Refusal.
func FromReply(base map[string][]byte, main, reply string) (*Result, error) {
	var changes []packets.Change
	var note strings.Builder
	parts := strings.Split("\n"+reply, "\n```")
	for i := 0; i < len(parts); i += 2 {
		note.WriteString(parts[i])
		if i+2 >= len(parts) {
			continue
		}
		above := strings.Split(strings.TrimSpace(parts[i]), "\n")
		name := strings.Trim(above[len(above)-1], "#*`: ")
		if strings.Contains(name, " ") || path.Ext(name) == "" {
			name = main
		}
		_, body, _ := strings.Cut(parts[i+1], "\n")
		changes = append(changes, packets.Change{Path: name, Content: []byte(body + "\n")})
	}
	if len(changes) == 0 {
		return nil, refuse(NoPatch, "the reply holds no file and no diff")
	}
	result, err := FromChanges(base, changes)
	if err != nil {
		return nil, err
	}
	result.Note, result.Forms = strings.TrimSpace(note.String()), []string{"whole_file"}
	return result, nil
}

// Diff writes the changes as a unified diff.
func Diff(base map[string][]byte, changes []packets.Change) string {
	var out strings.Builder
	for _, c := range changes {
		out.WriteString(udiff.Unified("a/"+c.Path, "b/"+c.Path, string(base[c.Path]), string(c.Content)))
	}
	return out.String()
}
