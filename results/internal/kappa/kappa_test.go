package kappa

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestMatchesScikitLearn(t *testing.T) {
	data, err := os.ReadFile("testdata/reference.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	if len(rows) < 40 {
		t.Fatalf("the table has only %d rows", len(rows))
	}
	for _, row := range rows {
		cells := strings.Fields(row)
		tops, first, second, want := cells[0], cells[1], cells[2], cells[3]
		var tally Tally
		for i := range tops {
			tally.Add(int(first[i]-'0'), int(second[i]-'0'), int(tops[i]-'0'))
		}
		got, defined := tally.Kappa()
		if defined != (want != "undefined") {
			t.Errorf("%s: defined is %v", row, defined)
		}
		if value, _ := strconv.ParseFloat(want, 64); math.Abs(got-value) > 1e-9 {
			t.Errorf("%s: got %.12f", row, got)
		}
	}
}

func TestNoItemsIsUndefined(t *testing.T) {
	if _, defined := new(Tally).Kappa(); defined {
		t.Error("an empty tally has a kappa")
	}
}
