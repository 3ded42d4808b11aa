package evaluate

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"killpoint/evaluate/internal/patch"
	"killpoint/evaluate/internal/referee"
	"killpoint/evaluate/internal/source"
	"killpoint/packets"
)

var codeExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}

// draft is a submission as files.
type draft struct {
	packet  *packets.Packet
	patch   *Patch
	changes []referee.Change
	// whole is the repo after the whole patch; runnable is the repo after its editable part.
	whole, runnable map[string][]byte
	sources         map[string]source.File
}

func newDraft(p *packets.Packet, submission Submission) (*draft, error) {
	var result *patch.Result
	var err error
	if submission.Changes != nil {
		result, err = patch.FromChanges(p.Repo, submission.Changes)
	} else {
		result, err = patch.FromReply(p.Repo, p.Main, submission.Reply)
	}
	if err != nil {
		return nil, err
	}

	d := &draft{packet: p, whole: maps.Clone(p.Repo), runnable: maps.Clone(p.Repo), patch: appliedPatch(result, patch.Diff(p.Repo, result.Changes))}
	for _, change := range result.Changes {
		_, existed := p.Repo[change.Path]
		editable := p.CanEdit(change.Path)
		d.changes = append(d.changes, referee.Change{Path: change.Path, Added: !existed, Deleted: change.Deleted, Ignored: !editable})
		applyChange(d.whole, change)
		if editable {
			applyChange(d.runnable, change)
		} else {
			d.patch.Ignored = append(d.patch.Ignored, change.Path)
		}
	}
	return d, nil
}

// applyChange also clears the way for the file, so that no path is both a file and a folder.
func applyChange(files map[string][]byte, change packets.Change) {
	if change.Deleted {
		delete(files, change.Path)
		return
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return strings.HasPrefix(name, change.Path+"/") || strings.HasPrefix(change.Path, name+"/")
	})
	files[change.Path] = change.Content
}

// parse reads the main file, the changed code, and the TypeScript that the driver may need compiled.
func (d *draft) parse(ctx context.Context) (err error) {
	files, originals := map[string][]byte{}, map[string][]byte{}
	for name, content := range d.runnable {
		if name == d.packet.Main || (compiledName(name) != name && !strings.Contains(name, ".test.")) {
			files[name] = content
		}
	}
	for _, change := range d.changes {
		if change.Deleted || !slices.Contains(codeExtensions, path.Ext(change.Path)) {
			continue
		}
		files[change.Path] = d.whole[change.Path]
		if !change.Added && change.Path != d.packet.Main {
			originals[change.Path] = d.packet.Repo[change.Path]
		}
	}
	d.sources, err = source.Inspect(ctx, files, originals)
	return err
}

// compiledName is where a TypeScript file's JavaScript goes, and any other file's own name.
func compiledName(name string) string {
	for from, to := range map[string]string{".ts": ".js", ".mts": ".mjs"} {
		if stem, ok := strings.CutSuffix(name, from); ok && !strings.HasSuffix(stem, ".d") {
			return stem + to
		}
	}
	return name
}

// program is all that a process loads: the driver, and the runnable repo with its TypeScript compiled.
func (d *draft) program() map[string][]byte {
	files := map[string][]byte{"driver.mjs": d.packet.Files["driver.mjs"]}
	for name, content := range d.runnable {
		files["repo/"+name] = content
	}
	for name, parsed := range d.sources {
		compiled := compiledName(name)
		if content, runs := d.runnable[name]; !runs || compiled == name || !slices.Equal(content, d.whole[name]) {
			continue
		}
		files["repo/"+compiled] = []byte(parsed.JavaScript)
		if parsed.Error != "" {
			files["repo/"+compiled] = fmt.Appendf(nil, "throw new SyntaxError(%+q);", name+": "+parsed.Error)
		}
	}
	return files
}
