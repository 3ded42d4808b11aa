package packets

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// verbs are the names that a variation draws from. None is a keyword or a built-in method in
// JavaScript or Python. Changing the list changes every variation's digest.
var verbs = strings.Fields(`
	accrue adjust allocate amend appraise approve archive assess authorize award
	certify collect compensate consign convert credit debit deduct defer delegate
	deposit disburse discount dispute earmark endorse enrol escalate escrow forfeit
	fulfil grant insure itemize levy liquidate notarize onboard pledge prepay
	prorate provision ratify rebate recharge reclaim reconcile recoup redeem reimburse
	reinstate remit renew reprice restock revoke settle subsidize surcharge suspend
	tender underwrite upgrade waive withhold withdraw`)

var actionPattern = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_.-]*[A-Za-z0-9])?$`)

// Varied returns a copy of the packet in which each Vary word has another name, in every file and
// sample. The same seed gives the same names. The copy has its own digest.
func (p *Packet) Varied(seed string) (*Packet, error) {
	switch {
	case seed == "":
		return nil, errors.New("a variation needs a seed that is not empty")
	case p.Variation != "":
		return nil, fmt.Errorf("packet %s is already varied with seed %q", p.ID, p.Variation)
	case len(p.Vary) == 0:
		return nil, fmt.Errorf("packet %s cannot be varied: its %s lists no action names under vary", p.ID, manifestFile)
	}
	r := newRenamer(p.Vary, p.freshNames(seed))
	files := map[string][]byte{}
	for path, content := range p.Files {
		// A lock file names packages, whatever words are in them.
		if p.Runtime.Toolchain == "" || !strings.HasPrefix(path, p.Runtime.Toolchain+"/") {
			path, content = r.text(path), r.file(content)
		}
		files[path] = content
	}
	varied, err := parseManifest(p.Source, files)
	if err != nil {
		return nil, fmt.Errorf("renaming the vary words breaks the packet; list only action names there: %w", err)
	}
	varied.Source, varied.Variation, varied.Digest = p.Source, seed, digest(files, seed)
	for _, sample := range p.Samples {
		sample.Reply, sample.Why = r.text(sample.Reply), r.text(sample.Why)
		sample.Changes = slices.Clone(sample.Changes)
		for i, change := range sample.Changes {
			sample.Changes[i].Path, sample.Changes[i].Content = r.text(change.Path), r.file(change.Content)
		}
		varied.Samples = append(varied.Samples, sample)
	}
	return varied, nil
}

// freshNames draws a name for each Vary word that appears nowhere in the packet. The samples are not
// searched: they are not in the digest, so they must not change the names.
func (p *Packet) freshNames(seed string) []string {
	var all bytes.Buffer
	for path, content := range p.Files {
		fmt.Fprintf(&all, "%s\n%s\n", path, content)
	}
	used := strings.ToLower(all.String())
	random := rand.NewChaCha8(sha256.Sum256([]byte(seed)))
	var names []string
	for draw := 0; len(names) < len(p.Vary); draw++ {
		name := verbs[random.Uint64()%uint64(len(verbs))]
		if round := draw / (8 * len(verbs)); round > 0 {
			name += fmt.Sprint(round + 1) // the plain verbs have run out
		}
		if !strings.Contains(used, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// renamer replaces whole words, as written, Capitalised and in UPPER CASE.
type renamer struct {
	names map[string]string
	words []string // longest first, so that charge-back is tried before charge
}

func newRenamer(from, to []string) renamer {
	r := renamer{names: map[string]string{}}
	capitalise := func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
	for _, spell := range []func(string) string{strings.Clone, capitalise, strings.ToUpper} {
		for i, word := range from {
			if _, taken := r.names[spell(word)]; !taken {
				r.names[spell(word)] = spell(to[i])
				r.words = append(r.words, spell(word))
			}
		}
	}
	slices.SortStableFunc(r.words, func(a, b string) int { return len(b) - len(a) })
	return r
}

// file leaves alone what is not UTF-8, such as an image.
func (r renamer) file(content []byte) []byte {
	if len(content) == 0 || !utf8.Valid(content) {
		return content
	}
	return []byte(r.text(string(content)))
}

func (r renamer) text(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		if word := r.wordAt(text, i); word != "" {
			out.WriteString(r.names[word])
			i += len(word)
		} else {
			out.WriteByte(text[i])
			i++
		}
	}
	return out.String()
}

func (r renamer) wordAt(text string, i int) string {
	// In source code, the word in "d-1\trefund" follows a tab, not the letter t.
	afterEscape := i >= 2 && text[i-2] == '\\' && strings.IndexByte("tnrbs", text[i-1]) >= 0
	if i > 0 && isWordByte(text[i-1]) && !afterEscape {
		return ""
	}
	for _, word := range r.words {
		if rest, ok := strings.CutPrefix(text[i:], word); ok && (rest == "" || !isWordByte(rest[0])) {
			return word
		}
	}
	return ""
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

func (m manifest) checkVary() {
	ids := strings.Join(slices.Concat([]string{m.ID}, m.criterionIDs(), m.findingIDs()), " ")
	for i, word := range m.Vary {
		field := fmt.Sprintf("vary[%d]", i)
		if !actionPattern.MatchString(word) {
			m.file.Errorf(field, "%q must be one word, such as refund or send_email", word)
			continue
		}
		if slices.ContainsFunc(m.Vary[:i], func(other string) bool { return strings.EqualFold(word, other) }) {
			m.file.Errorf(field, "%q is listed twice", word)
		}
		if newRenamer([]string{word}, []string{"?"}).text(ids) != ids {
			m.file.Errorf(field, "%q is part of an id, which a variation must keep; rename one of them", word)
		}
	}
}
