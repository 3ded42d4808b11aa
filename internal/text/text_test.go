package text

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestBlockShowsWhatItDisarms(t *testing.T) {
	got := Block("a\x1b[2J\rb\r\n\tc\u202e\u009b\xff")
	if want := `a\x1b[2J\x0db` + "\n\tc" + `\u202e\u009b` + "\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.SampledFrom([]rune("ab -/\n\t\x1b界é"))).Draw(t, "text")
		width := rapid.IntRange(2, 30).Draw(t, "width")
		lines := Wrap(s, width)
		for _, line := range lines {
			if Width(line) > width || strings.ContainsFunc(line, unicode.IsControl) {
				t.Fatalf("line %q is unsafe or wider than %d", line, width)
			}
		}
		if got, want := withoutSpace(strings.Join(lines, "")), withoutSpace(Block(s)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if cut := Cut(s, width); Width(cut) > width {
			t.Fatalf("Cut gave %q, wider than %d", cut, width)
		}
	})
}

func withoutSpace(s string) string {
	return strings.Join(strings.Fields(s), "")
}

func TestTableLayout(t *testing.T) {
	table := Table{Header: []string{"model", "pass@1", "note"}, Right: []int{1}}
	table.Add("gpt-4.1", "5", "two\nlines")
	table.Add("  界", "10")
	var out strings.Builder
	if err := table.Write(&out); err != nil {
		t.Fatal(err)
	}
	want := `model    pass@1  note
──────────────────────
gpt-4.1       5  two
                 lines
  界         10
`
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", out.String(), want)
	}
}

func TestWideTableIsWrapped(t *testing.T) {
	table := Table{Header: []string{"id", "name", "note"}}
	table.Add("1", strings.Repeat("X", 150), strings.Repeat("Y \x1b", 70))
	var out strings.Builder
	if err := table.Write(&out); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if Width(line) > Columns || strings.Contains(line, "\x1b") {
			t.Errorf("line %q is unsafe or too wide", line)
		}
	}
	if table.Fits() || strings.Count(out.String(), "X") != 150 || strings.Count(out.String(), "Y") != 70 {
		t.Errorf("text was lost:\n%s", out.String())
	}
}

func TestClosest(t *testing.T) {
	known := []string{"run", "runs", "grade", "report", "base_url", "temperature"}
	for word, want := range map[string]string{
		"rnu": "run", "garde": "grade", "reprot": "report", "baseURL": "base_url", "temp": "temperature", "banana": "",
	} {
		if got := Closest(word, known); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, saved := range []string{
		"aé", "\ufeffaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9", "a\x00\xe9\x00", "\x00a\x00\xe9",
	} {
		if got, isUnicode := Decode([]byte(saved), AsIs); !isUnicode || string(got) != "aé" {
			t.Errorf("Decode(%q) = %q, %v", saved, got, isUnicode)
		}
	}
}
