package exchange

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
	"killpoint/results/internal/storetest"
)

var must = storetest.Must

func scratch(t testing.TB) *store.Store {
	s, err := store.OpenScratch(t.Context(), "scratch")
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func cell(outcomes string) storetest.Cell {
	return storetest.Cell{Candidate: storetest.Model("m"), Packet: storetest.Packet("ack"), Outcomes: outcomes}
}

func export(t testing.TB, s *store.Store, runs ...string) string {
	t.Helper()
	var out strings.Builder
	must(t, Export(t.Context(), &out, s, runs))
	return out.String()
}

func load(t testing.TB, s *store.Store, files ...string) ([]store.Merged, error) {
	var sources []Source
	for i, file := range files {
		sources = append(sources, Source{Name: fmt.Sprint("file", i+1), Data: strings.NewReader(file)})
	}
	return Import(t.Context(), s, sources)
}

func mustLoad(t testing.TB, s *store.Store, files ...string) []store.Merged {
	t.Helper()
	merged, err := load(t, s, files...)
	must(t, err)
	return merged
}

// everything makes a store with one run that has each kind of record.
func everything(t testing.TB) (*store.Store, []record.Attempt) {
	s := scratch(t)
	storetest.AddRun(t, s, record.Plan{Name: "nightly", Settings: []byte(`{"jobs":2}`)}, cell("pfu..."))
	attempts, err := s.Attempts(t.Context(), "nightly")
	must(t, err)
	must(t, s.AddAnswer(t.Context(), attempts[3].ID, record.Answer{Reply: "caf\xe9 <b>\u2028\x00"}))
	must(t, s.AddAnswer(t.Context(), attempts[4].ID, record.Answer{Changes: []packets.Change{{Path: "a.js", Content: []byte{0xff}}}}))
	newer := storetest.Packet("ack")
	newer.Digest = "sha256:2222"
	must(t, s.AddPacket(t.Context(), newer))
	must(t, s.AddVerdict(t.Context(), attempts[0].ID, record.Grading{PacketDigest: newer.Digest, Verdict: storetest.Verdict('f', 1)}))
	for score := range 2 {
		marks := []record.Mark{{Criterion: "once", Score: &score}}
		_, err := s.AddReviews(t.Context(), []record.Review{{Attempt: attempts[1].ID, Reviewer: "a-model", Kind: record.ReviewerModel, Marks: marks}})
		must(t, err)
	}
	return s, attempts
}

func TestRoundTripIsExactAndImportingTwiceAddsNothing(t *testing.T) {
	from, attempts := everything(t)
	file, to := export(t, from, "nightly"), scratch(t)
	counts := func(m store.Merged) [4]int { return [4]int{m.Attempts, m.Answers, m.Verdicts, m.Reviews} }
	if first := mustLoad(t, to, file, file+file); len(first) != 1 || !first[0].New || counts(first[0]) != [4]int{6, 4, 4, 2} {
		t.Errorf("the first import gave %+v", first)
	}
	if second := mustLoad(t, to, file); second[0].New || counts(second[0]) != [4]int{} {
		t.Errorf("the second import gave %+v", second)
	}
	if again := export(t, to, "nightly"); again != file {
		t.Errorf("exported again:\n%s\nwant:\n%s", again, file)
	}
	if answer, _ := to.Answer(t.Context(), attempts[3].ID); answer.Reply != "caf\xe9 <b>\u2028\x00" {
		t.Errorf("the reply became %q", answer.Reply)
	}
}

func TestTheLaterVerdictCountsInAnyOrderOfImport(t *testing.T) {
	from, attempts := everything(t)
	early := export(t, from, "nightly")
	must(t, from.AddVerdict(t.Context(), attempts[1].ID, record.Grading{PacketDigest: "sha256:2222", Verdict: storetest.Verdict('p', 2)}))
	late := export(t, from, "nightly")
	for _, files := range [][]string{{early, late}, {late, early}} {
		to := scratch(t)
		mustLoad(t, to, files[0])
		if run := mustLoad(t, to, files[1])[0].Run; run.Passed != 1 || export(t, to, "nightly") != late {
			t.Errorf("the run is %+v", run)
		}
	}
}

func TestARunResumedInTwoPlacesIsRefused(t *testing.T) {
	here, attempts := everything(t)
	there := scratch(t)
	mustLoad(t, there, export(t, here, "nightly"))
	must(t, here.AddAnswer(t.Context(), attempts[5].ID, record.Answer{Reply: "one"}))
	must(t, there.AddAnswer(t.Context(), attempts[5].ID, record.Answer{Reply: "other"}))
	if _, err := load(t, here, export(t, there, "nightly")); err == nil || !strings.Contains(err.Error(), "resumed in two places") {
		t.Errorf("the error is %v", err)
	}
}

func TestFilesAsOtherToolsSaveThem(t *testing.T) {
	from, _ := everything(t)
	file := export(t, from, "nightly")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	must(t, err)
	for _, saved := range []string{"\ufeff" + file, strings.ReplaceAll(file, "\n", "\r\n\r\n"), strings.TrimSpace(file), wide} {
		to := scratch(t)
		if mustLoad(t, to, saved); export(t, to, "nightly") != file {
			t.Errorf("%.40q was misread", saved)
		}
	}
}

func TestDamageImportsNothingAndNamesTheLine(t *testing.T) {
	from, _ := everything(t)
	file := export(t, from, "nightly")
	lines := slices.Collect(strings.Lines(file)) // a header, 2 packets, the run, 6 attempts, the end
	sound := scratch(t)
	storetest.AddRun(t, sound, record.Plan{}, cell("p"))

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
		to := scratch(t)
		_, err := load(t, to, export(t, sound, "latest"), damaged)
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
	for raw := range strings.Lines(file) {
		l, err := decode[line](line{Data: []byte(raw)})
		if err != nil || l.Data == nil {
			out.WriteString(raw)
			continue
		}
		l.CRC32 = checksum(l.Data)
		_ = newEncoder(&out).Encode(l)
	}
	return out.String()
}

func FuzzImport(f *testing.F) {
	s, _ := everything(f)
	f.Add(export(f, s, "nightly"))
	f.Add(strings.Join(shards(f, 2, night(0)), ""))
	f.Fuzz(func(t *testing.T, file string) {
		file, to := reseal(file), scratch(t)
		_, refusal := load(t, to, file)
		runs, err := to.Runs(t.Context())
		must(t, err)
		if refusal != nil {
			if len(runs) > 0 {
				t.Fatalf("%v, yet %d runs were imported", refusal, len(runs))
			}
			return
		}
		for _, again := range mustLoad(t, to, file) {
			if again.New || again.Attempts+again.Answers+again.Verdicts+again.Reviews > 0 {
				t.Fatalf("importing twice added %+v", again)
			}
			mustLoad(t, scratch(t), export(t, to, again.Run.ID))
		}
	})
}
