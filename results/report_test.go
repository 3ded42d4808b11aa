package results

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/joshdk/go-junit"

	"killpoint/evaluate"
	"killpoint/internal/text"
)

var update = flag.Bool("update", false, "rewrite the golden reports")

func written(t *testing.T, s *Store, q Query, format string) string {
	t.Helper()
	var out strings.Builder
	must(t, s.WriteReport(t.Context(), &out, q, format))
	return out.String()
}

func built(t *testing.T, s *Store, q Query) (r report) {
	t.Helper()
	must(t, json.Unmarshal([]byte(written(t, s, q, "json")), &r))
	return r
}

// golden compares a report with its file, after putting fixed words in place of the random ids.
func golden(t *testing.T, s *Store, name, got string) {
	t.Helper()
	runs, err := s.Runs(t.Context())
	must(t, err)
	for _, run := range runs {
		attempts, err := s.Attempts(t.Context(), run.ID)
		must(t, err)
		got = strings.ReplaceAll(got, run.ID, "run-id-xxx")
		for _, a := range attempts {
			got = strings.ReplaceAll(got, a.ID, "attempt-id")
		}
	}
	path := filepath.Join("testdata", "golden", name)
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	if want, _ := os.ReadFile(path); got != string(want) {
		t.Errorf("%s differs; if this is meant, run with -update:\n%s", path, got)
	}
}

func TestFormats(t *testing.T) {
	s := scratchStore(t)
	addRun(t, s, Plan{Name: "trial", Started: day(1)},
		played("large", 10, 0, ""), played("medium", 7, 2, "u"), played("small", 1, 6, "nnt"),
		played("large", 5, 5, "", otherPacket), played("small", 5, 5, "", otherPacket))
	ack := Query{Packets: []string{"ack"}}
	golden(t, s, "packets.txt", written(t, s, Query{}, "table"))
	golden(t, s, "report.txt", written(t, s, ack, "table"))
	golden(t, s, "report.md", written(t, s, ack, "markdown"))
	golden(t, s, "report.csv", written(t, s, ack, "csv"))
	golden(t, s, "report.json", written(t, s, Query{Candidates: []string{"small"}, Packets: ack.Packets}, "json"))
}

func TestJUnitKeepsFailsApartFromWhatHasNoScore(t *testing.T) {
	s := scratchStore(t)
	addRun(t, s, Plan{Name: "split", Shard: Shard{Index: 1, Count: 2}}, played("m", 0, 0, "ppffnnuu.."))
	suites, err := junit.Ingest([]byte(written(t, s, Query{}, "junit")))
	must(t, err)
	var statuses []junit.Status
	for _, test := range slices.Concat(suites[0].Tests, suites[1].Tests) {
		statuses = append(statuses, test.Status)
	}
	if want := []junit.Status{"passed", "failed", "failed", "error", "error", "error"}; !slices.Equal(statuses, want) {
		t.Errorf("the statuses are %v, want %v", statuses, want)
	}
	if body := suites[0].Tests[1].Error.Error(); !regexp.MustCompile(`life 1 +ack d-7 +the ledger has no line for d-7\n +killed\n +life 2`).MatchString(body) {
		t.Errorf("the failure has no timeline:\n%s", body)
	}
}

func TestWhatIsPooled(t *testing.T) {
	s := scratchStore(t)
	respaced := func(c *testCell) { c.Candidate.Parameters = []byte(`{ "temperature":1 }`) }
	for i, edit := range []func(*testCell){func(*testCell) {}, moved, warmer, respaced, regraded, varied, sample} {
		addRun(t, s, Plan{Started: day(i + 1)}, played("m", 1, 1, "", edit))
	}
	r := built(t, s, Query{All: true})
	var rows []string
	for _, row := range r.Rows {
		rows = append(rows, row.label()+" "+strings.Repeat("*", row.Scored))
	}
	want := []string{
		"m (model, temperature unset) on ack @1111-ack ****",
		"m (model, temperature 1) on ack @1111-ack ****",
		"m (sample, temperature unset) on ack @1111-ack **",
		"m (model, temperature unset) on ack @2222 **",
		"m (model, temperature unset) on ack (varied 7) **",
	}
	if !slices.Equal(rows, want) || len(r.Comparisons) != 3 {
		t.Errorf("the rows are %q, with %d comparisons", rows, len(r.Comparisons))
	}
}

func TestPassingDraftsAreComparedBySizeAndCalls(t *testing.T) {
	s := scratchStore(t)
	run := addRun(t, s, Plan{}, played("m", 0, 0, "...."))
	attempts, err := s.Attempts(t.Context(), run.ID)
	must(t, err)
	for i, size := range []int{9, 1, 2, 100} {
		v := testVerdict("pppf"[i], i)
		v.Patch.Diff = fmt.Sprintf("--- a/x\n+++ b/x\n@@ -1,2 +1,%d @@\n same\n--- old\n%s", size+1, strings.Repeat("+new\n", size))
		v.Exploration = &evaluate.Exploration{ServiceCalls: 10 * size}
		must(t, s.AddVerdict(t.Context(), attempts[i].ID, Grading{PacketDigest: attempts[i].Packet.Digest, Harness: "test", Verdict: v}))
	}
	if table := written(t, s, Query{}, "table"); !regexp.MustCompile(`patch lines +service calls\n.*\nm +3 +20\n`).MatchString(table) {
		t.Errorf("the medians of the three that passed are not 3 and 20:\n%s", table)
	}
}

func TestFilters(t *testing.T) {
	s := scratchStore(t)
	first := addRun(t, s, Plan{Name: "first", Started: day(1)}, played("qwen3", 1, 0, ""))
	addRun(t, s, Plan{Started: day(2)}, played("qwen3", 2, 0, ""), played("llama", 4, 0, "", otherPacket))
	addRun(t, s, Plan{Started: day(3)}, played("llama", 8, 0, ""))
	for want, q := range map[int]Query{
		8:  {},
		1:  {Runs: []string{"first", first.ID}},
		2:  {Candidates: []string{"qwen3"}},
		11: {All: true, Packets: []string{"ack"}},
		14: {Since: day(2)},
		6:  {Since: day(2), Until: day(3)},
	} {
		got := 0
		for _, row := range built(t, s, q).Rows {
			got += row.Passed
		}
		if got != want {
			t.Errorf("%+v covers %d passes, want %d", q, got, want)
		}
	}
	for want, q := range map[string]Query{`did you mean "qwen3"?`: {Candidates: []string{"qwen"}}, "no run matches": {Since: day(4)}} {
		if err := s.WriteReport(t.Context(), &strings.Builder{}, q, "table"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %s", q, err, want)
		}
	}
}

func TestAnOutageHasNoRateAndNoCost(t *testing.T) {
	s := scratchStore(t)
	addRun(t, s, Plan{}, played("m", 0, 0, "uuu"))
	row := built(t, s, Query{}).Rows[0]
	if row.PassRate != nil || row.Interval != nil || row.MeanScore != nil || row.Cost.Sum != nil || row.MedianLatencyMS != nil || *row.WorstRate != 0 {
		t.Errorf("the row is %+v", row)
	}
}

func TestSamplesAndEstimatesAreMarkedInEveryFormat(t *testing.T) {
	s := scratchStore(t)
	addRun(t, s, Plan{}, played("reference", 1, 1, "", sample))
	for _, format := range []string{"table", "markdown", "json", "csv", "junit"} {
		if out := written(t, s, Query{}, format); !strings.Contains(out, "sample") || !strings.Contains(out, "estimate") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	s := scratchStore(t)
	name := "=cmd|x;@y <img src=x> [a](b) \x1b[2J\n]]>" + strings.Repeat("長", 60)
	addRun(t, s, Plan{Name: name}, played(name, 1, 1, "u"), played("m", 1, 1, ""))
	for line := range strings.Lines(written(t, s, Query{}, "table")) {
		if text.Width(line) > text.Columns+1 || strings.Contains(line, "\x1b") {
			t.Errorf("the table has the line %q", line)
		}
	}
	if markup := regexp.MustCompile(`<img|cmd\||[^\\]\[a|\x1b`).FindString(written(t, s, Query{}, "markdown")); markup != "" {
		t.Errorf("the Markdown has %q", markup)
	}
	if _, err := junit.Ingest([]byte(written(t, s, Query{}, "junit"))); err != nil {
		t.Error(err)
	}
	lines, err := csv.NewReader(strings.NewReader(written(t, s, Query{}, "csv"))).ReadAll()
	must(t, err)
	if !strings.HasPrefix(lines[1][0], "'=cmd|x;'@y") {
		t.Errorf("the CSV has the cell %q", lines[1][0])
	}
}

func TestHistoryMarksChanges(t *testing.T) {
	s := scratchStore(t)
	for i, cell := range []testCell{
		played("m", 9, 1, ""), played("m", 8, 1, "t"), played("m", 0, 0, "uuuu"), played("m", 4, 6, "", moved),
		played("m", 5, 5, "", moved, regraded), played("m", 6, 3, ".", moved, regraded, warmer), played("m", 1, 1, "", varied),
	} {
		addRun(t, s, Plan{Name: "nightly", Started: day(i + 1)}, cell)
	}
	for format, file := range map[string]string{"table": "history.txt", "csv": "history.csv"} {
		var out strings.Builder
		must(t, s.WriteHistory(t.Context(), &out, Query{Runs: []string{"nightly"}}, format))
		golden(t, s, file, out.String())
	}
}
