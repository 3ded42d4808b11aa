package results

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"killpoint/internal/marks"
	"killpoint/packets"
	"killpoint/results/internal/exportfile"
)

func exported(t testing.TB, s *Store, runs ...string) string {
	t.Helper()
	var out strings.Builder
	_, err := s.Export(t.Context(), &out, Query{Runs: runs})
	must(t, err)
	return out.String()
}

func importFiles(t testing.TB, s *Store, files ...string) ([]Imported, error) {
	var sources []Source
	for i, file := range files {
		sources = append(sources, Source{Name: fmt.Sprint("file", i+1), Data: strings.NewReader(file)})
	}
	return s.Import(t.Context(), sources...)
}

func mustImportFiles(t testing.TB, s *Store, files ...string) []Imported {
	t.Helper()
	merged, err := importFiles(t, s, files...)
	must(t, err)
	return merged
}

// everything makes a store with one run that has each kind of record.
func everything(t testing.TB) (*Store, []Attempt) {
	s := scratchStore(t)
	addRun(t, s, Plan{Name: "nightly", Settings: []byte(`{"jobs":2}`)}, ackCell("pfu..."))
	attempts, err := s.Attempts(t.Context(), "nightly")
	must(t, err)
	must(t, s.AddAnswer(t.Context(), attempts[3].ID, Answer{Reply: "caf\xe9 <b>\u2028\x00"}))
	must(t, s.AddAnswer(t.Context(), attempts[4].ID, Answer{Changes: []packets.Change{{Path: "a.js", Content: []byte{0xff}}}}))
	newer := testPacket("ack")
	newer.Digest = "sha256:2222"
	must(t, s.AddPacket(t.Context(), newer))
	must(t, s.AddVerdict(t.Context(), attempts[0].ID, Grading{PacketDigest: newer.Digest, Verdict: testVerdict('f', 1)}))
	for score := range 2 {
		given := []Mark{{Criterion: "once", Score: &score}}
		_, err := s.addReviews(t.Context(), []Review{{Attempt: attempts[1].ID, Reviewer: "a-model", Kind: marks.Model, Marks: given}})
		must(t, err)
	}
	return s, attempts
}

func TestRoundTripIsExactAndImportingTwiceAddsNothing(t *testing.T) {
	from, attempts := everything(t)
	file, to := exported(t, from, "nightly"), scratchStore(t)
	counts := func(m Imported) [4]int { return [4]int{m.Attempts, m.Answers, m.Verdicts, m.Reviews} }
	if first := mustImportFiles(t, to, file, file+file); len(first) != 1 || !first[0].New || counts(first[0]) != [4]int{6, 4, 4, 2} {
		t.Errorf("the first import gave %+v", first)
	}
	if second := mustImportFiles(t, to, file); second[0].New || counts(second[0]) != [4]int{} {
		t.Errorf("the second import gave %+v", second)
	}
	if again := exported(t, to, "nightly"); again != file {
		t.Errorf("exported again:\n%s\nwant:\n%s", again, file)
	}
	if answer, _ := to.Answer(t.Context(), attempts[3].ID); answer.Reply != "caf\xe9 <b>\u2028\x00" {
		t.Errorf("the reply became %q", answer.Reply)
	}
}

func TestTheLaterVerdictCountsInAnyOrderOfImport(t *testing.T) {
	from, attempts := everything(t)
	early := exported(t, from, "nightly")
	must(t, from.AddVerdict(t.Context(), attempts[1].ID, Grading{PacketDigest: "sha256:2222", Verdict: testVerdict('p', 2)}))
	late := exported(t, from, "nightly")
	for _, files := range [][]string{{early, late}, {late, early}} {
		to := scratchStore(t)
		mustImportFiles(t, to, files[0])
		if run := mustImportFiles(t, to, files[1])[0].Run; run.Passed != 1 || exported(t, to, "nightly") != late {
			t.Errorf("the run is %+v", run)
		}
	}
}

func TestARunResumedInTwoPlacesIsRefused(t *testing.T) {
	here, attempts := everything(t)
	there := scratchStore(t)
	mustImportFiles(t, there, exported(t, here, "nightly"))
	must(t, here.AddAnswer(t.Context(), attempts[5].ID, Answer{Reply: "one"}))
	must(t, there.AddAnswer(t.Context(), attempts[5].ID, Answer{Reply: "other"}))
	if _, err := importFiles(t, here, exported(t, there, "nightly")); err == nil || !strings.Contains(err.Error(), "resumed in two places") {
		t.Errorf("the error is %v", err)
	}
}

func TestFilesAsOtherToolsSaveThem(t *testing.T) {
	from, _ := everything(t)
	file := exported(t, from, "nightly")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	must(t, err)
	for _, saved := range []string{"\ufeff" + file, strings.ReplaceAll(file, "\n", "\r\n\r\n"), strings.TrimSpace(file), wide} {
		to := scratchStore(t)
		if mustImportFiles(t, to, saved); exported(t, to, "nightly") != file {
			t.Errorf("%.40q was misread", saved)
		}
	}
}

func TestDamageImportsNothingAndNamesTheLine(t *testing.T) {
	from, _ := everything(t)
	file := exported(t, from, "nightly")
	lines := slices.Collect(strings.Lines(file)) // a header, 2 packets, the run, 6 attempts, the end
	sound := scratchStore(t)
	addRun(t, sound, Plan{}, ackCell("p"))

	for want, damaged := range map[string]string{
		"line 1: the file is empty":              "",
		"line 1: this is not a killpoint export": `{"reply": "hello"}`,
		"line 1: the export has version 2":       strings.Replace(file, `"version":1`, `"version":2`, 1),
		"line 6: the checksum does not match":    strings.Replace(file, "draft 2", "draft 3", 1),
		"line 6: not a whole record":             strings.Join(lines[:5], "") + lines[5][:100],
		"line 7: the file stops here":            strings.Join(lines[:7], ""),
		"line 8: another export starts":          strings.Join(lines[:7], "") + file,
		"line 10: the end line counts 9 records": strings.Join(slices.Delete(slices.Clone(lines), 6, 7), ""),
		"line 12: this line comes after":         file + lines[5],
		"line 7: a verdict's outcome":            reseal(strings.Replace(file, `"unconfirmed"`, `"fine"`, 1)),
		"line 4: there is no shard 2/1":          reseal(strings.Replace(file, `"index":1`, `"index":2`, 1)),
	} {
		to := scratchStore(t)
		_, err := importFiles(t, to, exported(t, sound, "latest"), damaged)
		if err == nil || !strings.HasPrefix(err.Error(), "file2: "+want) {
			t.Errorf("the error is %v, want %s", err, want)
		}
		if runs, _ := to.Runs(t.Context()); len(runs) > 0 {
			t.Errorf("%s: %d runs were imported", want, len(runs))
		}
	}
}

// reseal mends the checksums, so that an edit reaches the checks behind them.
func reseal(file string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for raw := range strings.Lines(file) {
		var l exportfile.Line
		if json.Unmarshal([]byte(raw), &l) != nil || l.Data == nil {
			out.WriteString(raw)
			continue
		}
		l.CRC32 = fmt.Sprintf("%08x", crc32.ChecksumIEEE(l.Data))
		_ = encoder.Encode(l)
	}
	return out.String()
}

func FuzzImport(f *testing.F) {
	s, _ := everything(f)
	f.Add(exported(f, s, "nightly"))
	f.Add(strings.Join(shards(f, 2, night(0)), ""))
	f.Fuzz(func(t *testing.T, file string) {
		file, to := reseal(file), scratchStore(t)
		_, refusal := importFiles(t, to, file)
		runs, err := to.Runs(t.Context())
		must(t, err)
		if refusal != nil {
			if len(runs) > 0 {
				t.Fatalf("%v, yet %d runs were imported", refusal, len(runs))
			}
			return
		}
		for _, again := range mustImportFiles(t, to, file) {
			if again.New || again.Attempts+again.Answers+again.Verdicts+again.Reviews > 0 {
				t.Fatalf("importing twice added %+v", again)
			}
			mustImportFiles(t, scratchStore(t), exported(t, to, again.Run.ID))
		}
	})
}
