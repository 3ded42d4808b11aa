package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"killpoint/cmd/killpoint/internal/config"
)

const checkout = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	// commandStart finds killpoint in a shell line or a workflow's step, but not in a path or a comment.
	commandStart = regexp.MustCompile(`(?m)^[^#\n]*?(?:^|[ (])(?:killpoint|go run \./cmd/killpoint) (.*)$`)
	commandSpan  = regexp.MustCompile("`killpoint ([a-z-][^`]*)`")
	shellWord    = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	placeholder  = regexp.MustCompile(`^(help )?[A-Z]+$`)
	link         = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

// manualPage is a Markdown file, by its path from the checkout.
type manualPage string

func manual(t *testing.T) []manualPage {
	var pages []manualPage
	for _, pattern := range []string{"*.md", "*/README.md", "docs/*.md", "docs/*/*.md"} {
		names, err := filepath.Glob(filepath.Join(checkout, pattern))
		must(t, err)
		for _, name := range names {
			pages = append(pages, manualPage(strings.TrimPrefix(filepath.ToSlash(name), checkout+"/")))
		}
	}
	if !slices.Contains(pages, "docs/commands.md") {
		t.Fatalf("the manual is missing from %v", pages)
	}
	return pages
}

func (p manualPage) text(t *testing.T) string {
	data, err := os.ReadFile(filepath.Join(checkout, string(p)))
	must(t, err)
	return string(data)
}

func (p manualPage) prose(t *testing.T) string {
	return fencedBlock.ReplaceAllString(p.text(t), "")
}

func (p manualPage) blocks(t *testing.T, languages ...string) []string {
	var blocks []string
	for _, match := range fencedBlock.FindAllStringSubmatch(p.text(t), -1) {
		if slices.Contains(languages, match[1]) {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

// commands returns what follows "killpoint" on each line of the page's blocks.
func (p manualPage) commands(t *testing.T, languages ...string) []string {
	var lines []string
	for _, block := range p.blocks(t, languages...) {
		for _, match := range commandStart.FindAllStringSubmatch(strings.ReplaceAll(block, "\\\n", ""), -1) {
			lines = append(lines, match[1])
		}
	}
	return lines
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCommandsInTheManualExist(t *testing.T) {
	for _, page := range manual(t) {
		lines := page.commands(t, "sh", "bash", "yaml")
		for _, match := range commandSpan.FindAllStringSubmatch(page.prose(t), -1) {
			lines = append(lines, match[1])
		}
		for _, line := range slices.DeleteFunc(lines, placeholder.MatchString) {
			words := shellWord.FindAllString(line, -1)
			if end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word[:1], "|&<>#") }); end >= 0 {
				words = words[:end]
			}
			// Prose may name a flag without its value.
			if _, err := arrange(newApp(), words); err != nil && !strings.Contains(err.Error(), words[len(words)-1]+" needs ") {
				t.Errorf("%s: killpoint %s: %v", page, line, err)
			}
		}
	}
}

func TestConfigFilesInTheManualLoad(t *testing.T) {
	for _, page := range manual(t) {
		for _, block := range page.blocks(t, "yaml") {
			if !strings.Contains(block, "candidates:") {
				continue
			}
			file := filepath.Join(t.TempDir(), "killpoint.yaml")
			must(t, os.WriteFile(file, []byte(block), 0o666))
			if _, err := config.Load(file); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, page := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(page.prose(t), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = manualPage(filepath.Join(filepath.Dir(string(page)), file))
			}
			if _, err := os.Stat(filepath.Join(checkout, string(target))); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, match[1])
			} else if anchor != "" && !slices.Contains(target.anchors(t), anchor) {
				t.Errorf("%s links to %s, and there is no such heading", page, match[1])
			}
		}
	}
}

func (p manualPage) anchors(t *testing.T) []string {
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(p.prose(t), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}
