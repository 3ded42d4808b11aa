package reasoning

import (
	"slices"
	"strings"
	"testing"
)

const (
	draft  = "We might write:\na.js\n```js\ndraft()\n```\nNo."
	answer = "a.js\n```js\nanswer()\n```\n"
)

func TestEveryFamily(t *testing.T) {
	for _, f := range families {
		for _, closer := range f.closes {
			want := answer
			if strings.HasSuffix(closer, recipient) {
				want = recipient + answer
			}
			openers := slices.Concat(f.opens, f.leads)
			if !f.needsOpener {
				openers = append(openers, "")
			}
			for _, opener := range openers {
				if got := Drop(opener+draft+closer+answer, NoCode{}); got.Answer != want || !got.Reasoned {
					t.Errorf("%q and %q gave %+v", opener, closer, got)
				}
			}
		}
		for _, opener := range f.opens {
			if !IsAllOf(opener + draft) {
				t.Errorf("%q with no closer left an answer", opener)
			}
		}
	}
}

func TestMentionsStay(t *testing.T) {
	for _, f := range families {
		for _, marker := range slices.Concat(f.opens, f.closes, f.leads) {
			for _, prose := range []string{"It drops `M`.", "It drops M too.", "M is now dropped.", "- M ends it", "It ends at M", `{"a": "x.M"}`} {
				reply := answer + strings.Replace(prose, "M", marker, 1) + "\n"
				if got := Drop(reply, NoCode{}); got != (Split{Answer: reply}) {
					t.Errorf("%q gave %+v", reply, got)
				}
			}
		}
	}
}

func TestWholeReplies(t *testing.T) {
	for reply, want := range map[string]string{
		"<think>" + draft + "</think>\n<response>" + answer + "</response>":                               answer,
		"<|START_THINKING|>" + draft + "<|END_THINKING|><|START_RESPONSE|>" + answer + "<|END_RESPONSE|>": answer,
		draft + "\n[BEGIN FINAL RESPONSE]" + answer + "[END FINAL RESPONSE]\n<|end|>":                     answer,
		"<new:Think>" + draft + "</new:Think>" + answer:                                                   answer,
		draft + "\n</think:new>" + answer:                                                                 answer,
		draft + " So assistantfinal" + answer:                                                             answer,
		"Sure.<think>" + draft + "</think>" + answer:                                                      "Sure.\n" + answer,
		answer + "Why: <reasoning>it is\nshorter\n</reasoning>":                                           answer + "Why: ",
		" analysis " + draft + "  assistant final " + answer:                                              answer,
		"\nanalysis\n" + draft + "\n\nassistant\nfinal\n" + answer:                                        answer,
		"analysis" + draft + " assistant final " + answer:                                                 answer,
		" analysis " + draft:         "",
		"analysis" + draft:           "",
		"thought\n" + draft + answer: "",
		strings.Repeat("<think></think>", 10*maxBlocks) + answer: "",
	} {
		if got := Drop(reply, NoCode{}); got.Answer != want {
			t.Errorf("%.200q gave %+v", reply, got)
		}
	}
	for _, reply := range []string{"<think> tags stay.\n" + answer, "It drops <think>...</think>\n" + answer, "analysis/" + answer, "analysis\n\nIt is so.\n" + answer, answer + "The assistant final step stays.\n", "analysis of it:\n" + answer, "thought\n" + answer, "Here is my thought process:\n" + answer} {
		if got := Drop(reply, NoCode{}); got != (Split{Answer: reply}) {
			t.Errorf("%q gave %+v", reply, got)
		}
	}
}

func FuzzDrop(f *testing.F) {
	f.Add("Sure.<think>" + draft + "</think><answer>" + answer + "assistant to=")
	f.Fuzz(func(t *testing.T, reply string) {
		if got := Drop(reply, NoCode{}); len(got.Answer) > len(reply) || got.Unclosed != "" && got.Answer != "" {
			t.Errorf("%q gave %+v", reply, got)
		}
	})
}
