package results

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"killpoint/evaluate"
	"killpoint/packets"
)

// BenchmarkReport opens a store and pools all of it: nights of 4 models, 5 packets and 50 repeats.
// With BENCH_STORES set to a folder, it leaves the stores there for timing the command itself.
func BenchmarkReport(b *testing.B) {
	folder := os.Getenv("BENCH_STORES")
	if folder == "" {
		folder = b.TempDir()
	}
	for _, verdicts := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(verdicts), func(b *testing.B) {
			path := filepath.Join(folder, fmt.Sprintf("%d.db", verdicts))
			if _, err := os.Stat(path); err != nil {
				fillNights(b, path, verdicts/1000)
			}
			b.ReportAllocs()
			for b.Loop() {
				s, err := OpenExisting(b.Context(), path)
				must(b, err)
				must(b, s.WriteReport(b.Context(), io.Discard, Query{All: true}, "table"))
				must(b, s.Close())
			}
		})
	}
}

func fillNights(b *testing.B, path string, nights int) {
	s, err := Open(b.Context(), path)
	must(b, err)
	defer s.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for night := range nights {
		part := Part{ID: newID(), Shard: Shard{Index: 1, Count: 1}, Started: time.Now().AddDate(0, 0, night-nights)}
		run := Run{ID: part.ID, Name: "nightly", Kind: KindRun, Parts: []Part{part}}
		_, err := s.merge(b.Context(), []Run{run}, func(m *merger) error {
			for i := range 1000 {
				packet := tenCriteria(fmt.Sprint("packet-", i%5))
				if i < 5 {
					_, err := m.tx.addPacket(packet)
					must(b, err)
				}
				must(b, m.addAttempt(randomAttempt(random, part.ID, fmt.Sprint("model-", i/5%4), packet)))
			}
			return nil
		})
		must(b, err)
	}
}

func tenCriteria(id string) Packet {
	packet := testPacket(id)
	packet.Rubric = nil
	for i := range 10 {
		packet.Rubric = append(packet.Rubric, packets.Criterion{ID: fmt.Sprintf("%s-rule-%d", id, i), Max: 1, Min: 1, Required: true})
	}
	return packet
}

// randomAttempt breaks each criterion on its own draw, so that verdicts vary more than real ones do.
func randomAttempt(random *rand.Rand, part, model string, packet Packet) attemptRecords {
	code := strings.Repeat("await ledger.append(line);\n", 60)
	v := evaluate.Verdict{Outcome: evaluate.Pass, MaxScore: 10, Patch: &evaluate.Patch{Digest: fmt.Sprintf("sha256:%064x", random.Uint64()), Diff: code}}
	for _, criterion := range packet.Rubric {
		mark := evaluate.Criterion{ID: criterion.ID, Passed: true, Score: 1, Max: 1, Required: true}
		if random.Float64() < 0.15 {
			mark = testVerdict('f', 1).Criteria[0]
			mark.ID, v.Outcome, v.Reason = criterion.ID, evaluate.Fail, "criteria"
			v.Findings = append(v.Findings, evaluate.Finding{ID: "broke-" + criterion.ID, Criterion: criterion.ID})
		}
		v.Criteria, v.Score = append(v.Criteria, mark), v.Score+mark.Score
	}
	usage := Usage{InputTokens: new(int64(2000)), OutputTokens: new(random.Int64N(4000)), LatencyMS: new(random.Int64N(60_000)), Cost: new(random.Float64() / 10)}
	return attemptRecords{
		ID: newID(), Part: part, Candidate: testModel(model), Packet: packet.Digest, Number: 1,
		Answer:   &Answer{Reply: code, ServedModel: model, Usage: usage},
		Verdicts: []Grading{{ID: newID(), Time: time.Now(), PacketDigest: packet.Digest, Verdict: v}},
	}
}
