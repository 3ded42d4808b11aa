package packets

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestVariedRenamesWholeWordsEverywhere(t *testing.T) {
	frozen := mustLoad(t, folder(t, nil))
	p, err := frozen.Varied("night-1")
	if err != nil {
		t.Fatal(err)
	}
	refund, charge := p.Vary[0], p.Vary[1]
	capital := strings.ToUpper(refund[:1]) + refund[1:]
	wantEqual(t, "prompt", string(p.Files["prompt.md"]), capital+" or "+charge+": refunded is another word.\n")
	wantEqual(t, "test", string(p.Repo["test/supplied.test.js"]), fmt.Sprintf(`expect('d-1\t%s\tacct', %s, refund_id)`, refund, strings.ToUpper(refund)))
	wantEqual(t, "sample", string(p.Samples[1].Changes[0].Content), "apply('"+refund+"')\n")
	wantEqual(t, "reply", p.Samples[2].Reply, "I would "+charge+".\n")
	wantEqual(t, "starter", p.Samples[0].Changes, []Change{})
	wantEqual(t, "variation", p.Variation, "night-1")
	wantEqual(t, "the frozen packet", frozen, mustLoad(t, frozen.Source))
}

func TestVariedIsRepeatableAndFreeOfCollisions(t *testing.T) {
	for _, taken := range [][]string{nil, verbs[3:], verbs} {
		frozen := mustLoad(t, folder(t, map[string]string{"repo/words.txt": strings.Join(taken, " ")}))
		rapid.Check(t, func(t *rapid.T) {
			seed := rapid.StringN(1, 20, -1).Draw(t, "seed")
			first, err := frozen.Varied(seed)
			if err != nil {
				t.Fatal(err)
			}
			again, _ := frozen.Varied(seed)
			other, _ := frozen.Varied(seed + "x")
			if first.Digest != again.Digest || first.Digest == frozen.Digest || first.Digest == other.Digest {
				t.Fatal("the digest must follow the seed")
			}
			for _, name := range first.Vary {
				if strings.Contains(string(frozen.Repo["words.txt"]), name) || first.Vary[0] == first.Vary[1] {
					t.Fatalf("%v collides", first.Vary)
				}
			}
		})
	}
}

func TestVariedNeedsWords(t *testing.T) {
	p := mustLoad(t, folder(t, map[string]string{"packet.yaml": strings.Replace(validManifest, "refund, charge", "", 1)}))
	_, err := p.Varied("1")
	wantError(t, err, "lists no action names")
}
