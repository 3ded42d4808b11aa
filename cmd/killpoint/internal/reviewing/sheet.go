package reviewing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"killpoint/results"
)

// maxSheetBytes is far above any sheet that people fill in, and keeps a wrong file out of memory.
const maxSheetBytes = 64 << 20

// ReadSheet reads a filled-in sheet, which an error calls by its name.
func ReadSheet(name string, r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxSheetBytes+1))
	if len(content) > maxSheetBytes {
		return nil, fmt.Errorf("%s is over %d MiB; import it in parts", name, maxSheetBytes>>20)
	}
	return content, err
}

// WriteNewSheet refuses to replace a file with other content, which may hold hours of marks.
func WriteNewSheet(path string, sheet []byte) error {
	existing, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil && existing.Mode().IsRegular() && existing.Size() > 0 {
		if content, _ := os.ReadFile(path); !bytes.Equal(content, sheet) {
			return fmt.Errorf("%s exists, and may hold marks\nhint: choose another name, or delete it first", path)
		}
	}
	return os.WriteFile(path, sheet, 0o666)
}

// DraftFile is where WriteDrafts puts an attempt's draft.
func DraftFile(folder, attempt string) string {
	return filepath.Join(folder, filepath.Base(attempt)+".txt")
}

// WriteDrafts writes some attempts' drafts, and their packets' prompts, as text files in a folder.
func WriteDrafts(ctx context.Context, store *results.Store, folder string, attempts []string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, attempt := range attempts {
		draft, err := store.Draft(ctx, attempt)
		if err != nil {
			return err
		}
		if err := os.WriteFile(DraftFile(folder, attempt), []byte(draft.Text()), 0o666); err != nil {
			return err
		}
		if err := os.WriteFile(DraftFile(folder, "prompt-"+draft.Packet), []byte(draft.Prompt), 0o666); err != nil {
			return err
		}
	}
	return nil
}
