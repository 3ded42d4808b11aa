package reasoning

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// family is how some models mark their reasoning.
type family struct {
	opens []string
	// closes count with no opener too, since a chat template may put that in the prompt.
	closes []string
	// leads are openers made of plain words, which count only as the reply's first words.
	leads []string
	// answers reports whether the text after a lead that never closes is an answer after all.
	answers func(text string) bool
	// needsOpener marks closers that are common in other text.
	needsOpener bool
}

func pair(opener, closer string) family {
	return family{opens: []string{opener}, closes: []string{closer}}
}

func tag(name string) family { return pair("<"+name+">", "</"+name+">") }

// spacedHarmony is gpt-oss from a server that leaves a gap for each special token.
func spacedHarmony(gap string) family {
	const role = "assistant"
	return family{
		leads:   []string{"analysis", role + gap + "analysis"},
		closes:  []string{role + gap + "final" + gap, role + gap + "commentary " + recipient},
		answers: startsNoSentence, needsOpener: true,
	}
}

func startsNoSentence(text string) bool {
	return !sentenceStart().MatchString(strings.TrimLeft(text, " "))
}

var families = []family{
	tag("think"),                // DeepSeek, Qwen, GLM, Kimi K2, MiniMax M2, ERNIE, Hunyuan, Phi, Nemotron, OLMo and most others
	tag("thinking"),             // any model that is asked to
	tag("reasoning"),            // Reka
	tag("thought"),              // EXAONE Deep, Gemini
	tag("mm:think"),             // MiniMax M3
	tag("seed:think"),           // Seed
	tag("longcat_think"),        // LongCat
	pair("[THINK]", "[/THINK]"), // Mistral
	pair("◁think▷", "◁/think▷"), // Kimi VL and Kimi Dev
	pair("<|open|>think<|sep|>", "<|close|>think<|sep|>"), // Kimi K3
	pair("<|START_THINKING|>", "<|END_THINKING|>"),        // Cohere
	pair("<|begin_of_thought|>", "<|end_of_thought|>"),    // OpenThoughts, Sky-T1
	pair("<|think|>", "<|content|>"),                      // Solar
	pair("<|inner_prefix|>", "<|inner_suffix|>"),          // Apertus
	pair("<|content_thinking|>", "<|content_text|>"),      // Inkling
	pair("to=self<|message|>", "to=user<|message|>"),      // Muse
	pair("[unused16]", "[unused17]"),                      // Pangu
	{ // gpt-oss
		opens: []string{"<|start|>assistant<|channel|>analysis<|message|>", "<|channel|>analysis<|message|>"},
		closes: []string{
			"<|channel|>final<|message|>", "<|channel|>final <|constrain|>json<|message|>",
			"<|channel|>commentary " + recipient, "<|channel|>analysis " + recipient, "<|start|>assistant " + recipient,
		},
	},
	{ // gpt-oss, from a server that removes special tokens
		leads: []string{"analysis"}, opens: []string{"assistantanalysis"},
		closes:  []string{"assistantfinal", "assistantcommentary " + recipient, ".assistant " + recipient},
		answers: startsNoSentence,
	},
	spacedHarmony(" "), spacedHarmony("  "), spacedHarmony("\n"), spacedHarmony("\n\n"),
	{ // Gemma. With its special tokens removed only the label is left, and nothing shows where a draft ends.
		leads: []string{"thought\n"}, opens: []string{"<|channel>"}, closes: []string{"<channel|>"},
		answers: func(text string) bool {
			fences := strings.Count(text, "```")
			return fences == 0 || fences == 2 && strings.HasSuffix(strings.TrimSpace(text), "```")
		},
	},
	{ // Open WebUI
		opens: []string{`<details type="reasoning"`}, closes: []string{"</details>"}, needsOpener: true,
	},
	{ // Apriel
		leads: []string{"Here are my reasoning steps:"}, closes: []string{"[BEGIN FINAL RESPONSE]"},
	},
	{ // Granite 3.2
		leads:   []string{"Here is my thought process:", "Here's my thought process:"},
		closes:  []string{"Here is my response:", "Here's my response:"},
		answers: func(string) bool { return true }, needsOpener: true,
	},
}

// recipient starts a tool call of gpt-oss. It ends the reasoning, but belongs to the answer.
const recipient = "to="

// wrappers stand around the answer of some of those families.
var wrappers = [][2]string{
	{"<answer>", "</answer>"},
	{"<response>", "</response>"},
	{"<|START_RESPONSE|>", "<|END_RESPONSE|>"},
	{"<|START_TEXT|>", "<|END_TEXT|>"},
	{"<|begin_of_solution|>", "<|end_of_solution|>"},
	{"<|open|>response<|sep|>", "<|close|>response<|sep|>"},
}

// endTokens are what a server with the wrong chat template leaves on the answer's last line, outermost first.
var endTokens = []string{
	"<|endoftext|>", "<|im_end|>", "<|eot_id|>", "<|eot|>", "<|return|>", "<|end|>", "<eos>", "<end_of_turn>", "<turn|>",
	"<｜end▁of▁sentence｜>", "<seed:eos>", "<|END_OF_TURN_TOKEN|>", "<|assistant_end|>", "<|end_message|>",
	"<|end_of_msg|>", "<|close|>message<|sep|>", "[END FINAL RESPONSE]",
}

var (
	sentenceStart = pattern(`^\p{Lu}[\pL'’]*[,:]? \pL`)
	// firstTag and anyCloser match the tags of a family that is not in the table.
	firstTag  = pattern(`^\s*<([\w:|-]*(?i:think|thought|reasoning|scratchpad)[\w:|-]*)>`)
	anyCloser = pattern(`</((?:\w+[:|_-])?(?i:think)(?:[:|_-]\w+)?)>`)
)

// pattern compiles on first use, since most starts of the binary read no reply.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// familiesIn returns the few families that need to be looked for in a reply.
func familiesIn(reply string) []family {
	var present []family
	isInReply := func(marker string) bool { return strings.Contains(reply, marker) }
	for _, f := range families {
		if f.lead(reply) != "" || slices.ContainsFunc(f.opens, isInReply) || slices.ContainsFunc(f.closes, isInReply) {
			present = append(present, f)
		}
	}
	for _, match := range [][]string{firstTag().FindStringSubmatch(reply), anyCloser().FindStringSubmatch(reply)} {
		if match != nil {
			present = append(present, tag(match[1]))
		}
	}
	return present
}

func (f family) lead(reply string) string {
	for _, lead := range f.leads {
		if strings.HasPrefix(strings.TrimSpace(reply), lead) {
			return lead
		}
	}
	return ""
}
