package results

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// BenchmarkImportSheet imports new reviews of ten marks each, spread over many drafts or over many reviewers.
func BenchmarkImportSheet(b *testing.B) {
	for _, format := range []string{"csv", "xlsx"} {
		for _, size := range [][2]int{{200, 1}, {2000, 1}, {10, 20}, {10, 200}} {
			b.Run(fmt.Sprintf("%s/drafts=%d/reviewers=%d", format, size[0], size[1]), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					s, rows := markedRows(b, size[0], size[1])
					var file bytes.Buffer
					if format == "csv" {
						must(b, csv.NewWriter(&file).WriteAll(rows))
					} else {
						must(b, workbookOf(b, rows).Write(&file))
					}
					b.StartTimer()
					imported, err := s.ImportSheet(b.Context(), file.Bytes(), SheetImportOptions{})
					if err != nil || imported.Added != size[0]*size[1] {
						b.Fatalf("%+v, %v", imported, err)
					}
				}
			})
		}
	}
}

// markedRows makes a store of distinct drafts, and the rows of a sheet in which each reviewer has marked them all.
func markedRows(b *testing.B, drafts, reviewers int) (*Store, [][]string) {
	s, packet, random := tempStore(b), tenCriteria("packet"), rand.New(rand.NewPCG(1, 2))
	part := Part{ID: newID(), Shard: Shard{Index: 1, Count: 1}, Started: time.Now()}
	rows := [][]string{{"attempt", "reviewer", "criterion", "score", "comment", "view"}}
	_, err := s.merge(b.Context(), []Run{{ID: part.ID, Kind: KindRun, Parts: []Part{part}}}, func(m *merger) error {
		_, err := m.tx.addPacket(packet)
		for range drafts {
			attempt := randomAttempt(random, part.ID, "model", packet)
			must(b, m.addAttempt(attempt))
			for reviewer := range reviewers {
				for _, criterion := range packet.Rubric {
					rows = append(rows, []string{attempt.ID, fmt.Sprint("reviewer ", reviewer), criterion.ID, "1", "", "drafts"})
				}
			}
		}
		return err
	})
	must(b, err)
	return s, rows
}

func workbookOf(b *testing.B, rows [][]string) *excelize.File {
	book := excelize.NewFile()
	for i, row := range rows {
		must(b, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	return book
}
