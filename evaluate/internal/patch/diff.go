package patch

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"killpoint/internal/text"
	"killpoint/packets"
)

// Diff writes the changes as a unified diff in git's form. Its time is linear, because the
// library stops looking for the shortest diff after a fixed number of edits.
func Diff(base map[string][]byte, changes []packets.Change) string {
	var out strings.Builder
	for _, change := range changes {
		old, existed := base[change.Path]
		from, to := quotePath("a/"+change.Path), quotePath("b/"+change.Path)
		fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
		content := change.Content
		switch {
		case change.Deleted:
			out.WriteString("deleted file mode 100644\n")
			to, content = devNull, nil
		case !existed:
			out.WriteString("new file mode 100644\n")
			from = devNull
		}
		if text.IsBinary(old) || text.IsBinary(content) {
			fmt.Fprintf(&out, "Binary files %s and %s differ\n", from, to)
			continue
		}
		out.WriteString(unified(from, to, string(old), string(content)))
	}
	return out.String()
}

// unified avoids udiff.Unified, which ends the process if its own edits are inconsistent.
func unified(from, to, before, after string) string {
	diff, err := udiff.ToUnified(from, to, before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return fmt.Sprintf("Files %s and %s differ\n", from, to)
	}
	return diff
}

func quotePath(name string) string {
	if strings.Contains(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}
