package results

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"killpoint/internal/marks"
	"killpoint/packets"
	"killpoint/results/internal/table"
)

func TestSheetsAsPeopleSaveThem(t *testing.T) {
	const want = "Ann: ack-last=1 fine note=2 pass"
	for name, sheet := range map[string]string{
		"long":           "attempt,reviewer,criterion,score,comment,overall\n@0,Ann,ack-last,1,fine,\n@0,Ann,once,,,\n@0,Ann,note,2,,pass",
		"verdict as row": "Attempt ID;Reviewer;Criterion;Score;Notes\n@0;Ann;Ack Last;YES;fine\n@0;ＡＮＮ;note;2,0\n@0;ann. ;Overall;Pass.",
		"wide":           "Review of run 7\n\nreviewer,attempt,ACK_LAST,ack-last comment,once,Note (0-2),Verdict\nAnn,@0,1.0,fine,n/a,2/2,yes",
		"own columns":    "#,attempt,reviewer,ack-last,ack-last note,note,total,overall,Remarks\n1,@0,Ann,TRUE,fine,２,3,1,checked\n,Total,,1,,2",
		"ticks":          "attempt,reviewer,ack-last,ack-last (comment),once,note,Pass\n`@0…`,Ann,✔️,fine,–,2,ok",
		"German Excel":   "attempt;reviewer;Comment (ack-last);ack-last;once;note;Result\n@0;Ann;fine;WAHR;-;2;WAHR",
		"score by word":  "attempt,reviewer,criterion,verdict,comment\n@0,Ann,ack-last,pass,fine\n@0,Ann,note,2,\n@0,Ann,overall,pass,",
		"repeated row":   "attempt,reviewer,ack-last,ack-last comment,note,overall\n@0,Ann,1,fine,2,pass\n@0,Ann,pass,fine,,",
		"Markdown":       "| attempt | reviewer | ack-last | ack-last comment | note | overall |\n|---|---|---|---|---|---|\n| @0 | Ann | 1 | fine | 2 | pass |",
		"JSON Lines": `{"attempt":"@0","reviewer":"Ann","criterion":"ack-last","score":true,"comment":"fine"}
{"attempt":"@0","reviewer":"Ann","criterion":"once","score":null}
{"Attempt":"@0","Reviewer":"Ann","note":2e0,"verdict":"pass"}`,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "p")
			b.mustImport(strings.Replace(sheet, "@0", strings.ToUpper(b.ids[0][:4]), 1))
			expect(t, b.said(0), want)
		})
	}
}

func TestBadRowsAreNamedAndNothingIsImported(t *testing.T) {
	b := newBench(t, "pf", "p")
	const long, wide = "attempt,reviewer,criterion,score\n@0,Ann,once,1\n", "attempt,reviewer,once,"
	for sheet, want := range map[string]string{
		long + "oops,Ann,once,1":                         `line 3: no attempt in this store has an id that starts with "oops"`,
		long + ",Ann,once,1":                             "line 3: no attempt is named",
		long + "@1,,once,1":                              "line 3: no reviewer is named",
		long + "@1,Ann,ack-lats,1":                       `line 3: queue has no criterion "ack-lats"; did you mean "ack-last"?`,
		long + "@1,Ann,,1":                               `line 3: the score "1" has no criterion`,
		long + "@1,Ann,once,2":                           `line 3: "2" is not a score for once, which is marked 0 or 1`,
		long + "@1,Ann,note,1.5":                         `line 3: "1.5" is not a score`,
		long + "@1,Ann,note,1,5":                         "line 3: it has 5 cells",
		long + "@1,Ann,note,NaN":                         `line 3: "NaN" is not a score`,
		long + "@1,Ann,note,1/1":                         `line 3: "1/1" is not a score`,
		long + "@1,Ann,note,yes":                         `line 3: "yes" could mean 1 or 2 for note`,
		long + "@1,Ann,overall,maybe":                    `line 3: "maybe" is not an overall verdict`,
		long + "\n@0,ann,once,0":                         "line 4: Ann marks once differently on line 2",
		long + "@2,Ann,once,0":                           "@0 and @2 are identical drafts",
		long + "@1;Ann;once;1":                           "line 3: no attempt",
		wide + "ack-lats\n@0,Ann,1,\n@1,Ann,1,0":         `line 3: queue has no criterion "ack-lats"`,
		wide + "once\n@0,Ann,1,0":                        `line 2: two columns are named "once"`,
		wide + "ack-lats\n@0,Ann,1,?\n@1,Ann,1,0":        `line 3: queue has no criterion "ack-lats"`,
		wide + "once (Bob)\n@0,Ann,,0":                   `line 2: "once" and "once (Bob)" would be read as one column`,
		wide + "note\n@0,1,0":                            `line 2: it has fewer cells than the header, and "1" stands`,
		wide + "kind\n@0,Ann,1,robot":                    `line 2: "robot" is not a kind of reviewer`,
		"attempt,reviewer,score\n@0,Ann,1":               "line 2: there is a score but no column named criterion",
		"attempt,reviewer,criterion,pts\n@0,Ann,once,1":  `line 2: there is no column named score; rename "pts"`,
		"reviewer,criterion,score\nAnn,once,1":           "no header row has a column named attempt",
		`{"attempt":"@0","marks":{"once":1},"note":"1"}`: "line 1: ",
	} {
		_, err := b.store.ImportSheet(t.Context(), []byte(b.fill(sheet)), SheetImportOptions{})
		if _, ok := errors.AsType[*marks.Invalid](err); !ok || !strings.Contains(err.Error(), b.fill(want)) {
			t.Errorf("%q\ngot  %v\nwant %s", sheet, err, want)
		}
	}
	expect(t, b.compare().Drafts, 0)
}

func TestAmbiguousPrefixIsABadRow(t *testing.T) {
	b := newBench(t, strings.Repeat(".", 27)) // more ids than there are first letters
	sheet := "attempt,reviewer,once\n"
	for _, id := range b.ids {
		sheet += id[:1] + ",Ann,1\n"
	}
	_, err := b.store.ImportSheet(t.Context(), []byte(sheet), SheetImportOptions{})
	if _, ok := errors.AsType[*marks.Invalid](err); !ok || !strings.Contains(err.Error(), "give more of the id") {
		t.Errorf("got %v", err)
	}
}

func TestImportingAgain(t *testing.T) {
	b := newBench(t, "p")
	const first, second = "attempt,reviewer,ack-last,once\n@0,Ann,1,1", "attempt,reviewer,ack-last,once,note\n@0,ann,,0,2"
	counts := func(i SheetImport) string { return fmt.Sprint(i.Added, i.Revised, i.Unchanged, i.Superseded) }
	expect(t, counts(b.mustImport(first)), "1 0 0 0")
	expect(t, counts(b.mustImport(first)), "0 0 1 0")
	expect(t, counts(b.mustImport(second)), "0 1 0 0")
	expect(t, counts(b.mustImport(strings.ReplaceAll(first, ",", ";"))), "0 0 0 1")
	expect(t, b.said(0), "Ann: ack-last=1 once=0 note=2")

	again, err := b.store.ImportSheet(t.Context(), []byte(b.fill(first)), SheetImportOptions{Again: true})
	must(t, err)
	expect(t, counts(again), "0 1 0 0")
	expect(t, b.said(0), "Ann: ack-last=1 once=1 note=2")
	revisions, err := b.store.revisions(t.Context(), b.ids[0])
	must(t, err)
	expect(t, len(revisions), 3)
}

func TestWrittenSheetsReadBack(t *testing.T) {
	other := testPacket("mail")
	other.Rubric = []packets.Criterion{{ID: "once", Text: "=1+1 naïve"}, {ID: "scope", Max: 2}}
	for _, format := range []string{"csv", "tsv", "xlsx"} {
		for _, wide := range []bool{false, true} {
			b := &bench{TB: t, store: tempStore(t)}
			model := testModel("secret")
			b.addCells(
				testCell{Candidate: model, Packet: testPacket("queue"), Outcomes: "f"},
				testCell{Candidate: model, Packet: other, Outcomes: "pn"},
			)
			var sheet bytes.Buffer
			attempts, err := b.store.WriteSheet(t.Context(), &sheet, "", SheetOptions{Wide: wide, Format: format, Reviewer: "@ann"})
			must(t, err)
			expect(t, len(attempts), 2)
			unfilled, err := b.store.ImportSheet(t.Context(), sheet.Bytes(), SheetImportOptions{})
			must(t, err)
			expect(t, unfilled.Added+len(unfilled.Notes), 0)
			for _, unsafe := range []string{",=", ",@", "\t=", "\t@", "secret"} {
				expect(t, format != "xlsx" && strings.Contains(sheet.String(), unsafe), false)
			}

			file, err := table.Read(sheet.Bytes(), func(cells []string) bool { return cells[0] == "attempt" })
			must(t, err)
			rows := [][]string{file.Rows[0].Names}
			for _, row := range file.Rows {
				for i, name := range row.Names {
					if row.Cells[i] == "" && name != "comment" && name != "overall" {
						row.Cells[i] = "1"
					}
				}
				rows = append(rows, row.Cells)
			}
			sheet.Reset()
			must(t, table.Write(&sheet, format, rows))
			_, err = b.store.ImportSheet(t.Context(), sheet.Bytes(), SheetImportOptions{})
			must(t, err)
			expect(t, b.said(0), "@ann: ack-last=1 once=1 note=1")
			expect(t, b.said(1), "@ann: once=1 scope=1")
		}
	}
}

func FuzzImportSheet(f *testing.F) {
	f.Add("attempt,reviewer,criterion,score\n@0,Ann,once,1\n@1,Ann,note,\"2,0\"")
	f.Add("Title\nattempt;reviewer;once;note (0-2);overall\n@0;Bob;yes;1/2;fail")
	f.Add(`{"attempt":"@1","reviewer":"Cy","note":1,"kind":"model"}`)
	b := &bench{TB: f, store: tempStore(f)}
	b.addRun(testPacket("queue"), "pf")
	f.Fuzz(func(t *testing.T, sheet string) {
		data := []byte(b.fill(sheet))
		if _, err := b.store.ImportSheet(t.Context(), data, SheetImportOptions{}); err != nil {
			if _, ok := errors.AsType[*marks.Invalid](err); !ok {
				t.Fatalf("a sheet's fault came out as the store's: %v", err)
			}
			return
		}
		if again, err := b.store.ImportSheet(t.Context(), data, SheetImportOptions{}); err != nil || again.Added+again.Revised > 0 {
			t.Fatalf("importing twice gave %+v, %v", again, err)
		}
	})
}

func TestCommentThatLooksLikeAColumnsNameIsAComment(t *testing.T) {
	b := newBench(t, "p")
	b.mustImport("attempt,reviewer,criterion,score,comment\n@0,Ann,once,pass,draft")
	expect(t, b.said(0), "Ann: once=1 draft")
}
