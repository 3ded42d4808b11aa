package submission

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"killpoint/evaluate"
	"killpoint/internal/reasons"
	"killpoint/internal/text"
)

// maxReplyFile leaves room for reasoning, which the limit on an answer does not count.
const maxReplyFile = 64 << 20

// ReadReply reads a reply that is to be applied to a folder. One that is too long is an *evaluate.Refusal.
func ReadReply(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxReplyFile+1))
	if err != nil {
		return "", fmt.Errorf("read the reply: %w", err)
	}
	if len(data) > maxReplyFile {
		return "", &evaluate.Refusal{Reason: reasons.TooLarge, Detail: "the reply is over 64 MiB; an answer may have 2 MiB"}
	}
	data, _ = text.Decode(data, text.AsIs)
	return string(data), nil
}

// MainWithin turns --main into a slash path from dir. It may also be a path from the current folder,
// which is how a shell completes it.
func MainWithin(dir, main string) (string, error) {
	if main == "" {
		return "", nil
	}
	if _, err := os.Lstat(filepath.Join(dir, main)); err != nil || filepath.IsAbs(main) {
		from, _ := filepath.Abs(dir)
		to, _ := filepath.Abs(main)
		if relative, err := filepath.Rel(from, to); err == nil && filepath.IsLocal(relative) {
			main = relative
		}
	}
	if info, err := os.Stat(filepath.Join(dir, main)); !filepath.IsLocal(main) || err == nil && info.IsDir() {
		return "", fmt.Errorf("--main %q is not a file within %q", main, dir)
	}
	return filepath.ToSlash(filepath.Clean(main)), nil
}
